//! Writes the result table as text. Whatever characters a name holds, each format shows it as written.

use crate::io::pad_columns;
use crate::records::Comparison;

/// A way to write a table as text.
#[derive(
    Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum TableFormat {
    /// Aligned columns for a terminal
    Text,
    /// Every figure, with all its digits
    Json,
    /// A pipe table
    Markdown,
    /// A tabular environment that needs no package
    Latex,
}

impl TableFormat {
    /// The table with its notes. The text ends in a line break.
    pub fn render(self, table: &Comparison) -> String {
        let escape_row = |row: &Vec<String>| row.iter().map(|cell| self.escape(cell)).collect();
        let cells: Vec<Vec<String>> = table.cells().iter().map(escape_row).collect();
        let rows = pad_columns(&cells, |column| column == 0);
        let notes = table.notes();
        // The first column holds the names, and all others hold figures.
        let figure_columns = cells[0].len().saturating_sub(1);
        let mut lines = Vec::new();
        match self {
            Self::Json => lines.push(serde_json::to_string_pretty(table).unwrap_or_default()),
            Self::Text => {
                lines.extend(rows.iter().map(|row| row.join("  ")));
                lines.push(String::new());
                lines.extend(notes.iter().map(|note| self.escape(note)));
            }
            Self::Markdown => {
                lines.extend(rows.iter().map(|row| format!("| {} |", row.join(" | "))));
                lines.insert(1, format!("|---|{}", "--:|".repeat(figure_columns)));
                lines.push(String::new());
                lines.extend(notes.iter().map(|note| format!("- {}", self.escape(note))));
            }
            Self::Latex => {
                // The braces keep a name that starts with `[` or `*` from being read as part of the `\\` before it.
                lines.extend(rows.iter().map(|row| format!(r"{{}}{} \\", row.join(" & "))));
                lines.insert(1, r"\hline".into());
                lines.insert(0, format!("\\begin{{tabular}}{{l{}}}\n\\hline", "r".repeat(figure_columns)));
                lines.push("\\hline\n\\end{tabular}".into());
                lines.extend(notes.iter().map(|note| format!("% {}", note.escape_debug())));
            }
        }
        lines.join("\n") + "\n"
    }

    fn escape(self, text: &str) -> String {
        text.chars().map(|character| self.escape_character(character)).collect()
    }

    fn escape_character(self, character: char) -> String {
        match (self, character) {
            _ if character.is_control() => self.escape(&character.escape_default().to_string()),
            (Self::Markdown, '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$')
            | (Self::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => format!(r"\{character}"),
            (Self::Latex, '\\') => r"\textbackslash{}".into(),
            (Self::Latex, '~') => r"\textasciitilde{}".into(),
            (Self::Latex, '^') => r"\textasciicircum{}".into(),
            (Self::Latex, '<') => r"\textless{}".into(),
            (Self::Latex, '>') => r"\textgreater{}".into(),
            (Self::Latex, '|') => r"\textbar{}".into(),
            _ => character.into(),
        }
    }
}
