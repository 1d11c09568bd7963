//! From a line to a [`Sentence`], and from target tokens back to a line.
//!
//! A sentence keeps its text, and target tokens keep their links to it. So the last step can see both, and can
//! give back what the user wrote: placeholders, numbers, names, case and spaces. No file knows any language.
//!
//! | Files | The question that they answer |
//! |---|---|
//! | `vocabulary`, `span`, `mode` | How are words numbered, and positions and text modes named? |
//! | `appearance`, `layout` | What kind of text is a corpus? |
//! | `letters`, `pieces`, `marks`, `token`, `tokenizer` | What are the tokens of a line? |
//! | `casing`, `conventions`, `numbers`, `style`, `votes`, `lexicon` | What does the corpus do with case, marks and numbers? |
//! | `word_forms`, `guess` | Which known words may an unseen one stand for? |
//! | `pipeline`, `learn` | What holds all that, and how is it learned? |
//! | `sentence`, `read`, `suggestion`, `running_text` | What does the search get? |
//! | `faithful` | Which phrase pairs keep what must be kept? |
//! | `output`, `capitals`, `write`, `translation` | What does the user get? |
//! | `prefix` | How does the text go on from what a user has typed? |

mod appearance;
mod capitals;
mod casing;
mod conventions;
mod faithful;
mod guess;
mod layout;
mod learn;
mod letters;
mod lexicon;
mod marks;
mod mode;
mod numbers;
mod output;
mod pieces;
mod pipeline;
mod prefix;
mod read;
mod running_text;
mod sentence;
mod span;
mod style;
mod suggestion;
mod token;
mod tokenizer;
mod translation;
mod vocabulary;
mod votes;
mod word_forms;
mod write;

pub(crate) use appearance::mode_mismatch;
pub use appearance::{Appearance, apparent_mode, are_word_pairs};
pub use faithful::PairToCheck;
pub use learn::LinePair;
pub use letters::Case;
pub use mode::{Mode, Modes, Side};
pub use pieces::PieceKind;
pub use pipeline::Pipeline;
pub(crate) use pipeline::PipelineTables;
pub use prefix::Prefix;
pub use running_text::RunningText;
pub(crate) use sentence::Suggestion;
pub use sentence::{Guess, Sentence};
pub use span::{Coverage, Span};
pub(crate) use suggestion::lookup_key;
pub(crate) use token::{JOINER, legible};
pub use token::{Opening, Token, TokenKind};
pub use tokenizer::Tokenizer;
pub use translation::{TargetToken, TranslatedPhrase, Translation, Word};
pub use vocabulary::{Vocabulary, WordId};
pub(crate) use word_forms::{Analysis, WordForms};
