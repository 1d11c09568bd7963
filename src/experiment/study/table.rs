//! The result table as text. Whatever a name holds, each format shows it as written.

use crate::io::aligned;
use crate::records::Comparison;

/// A way to write a table down.
#[derive(
    Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// Aligned columns for a terminal
    Text,
    /// Every figure, with all its digits
    Json,
    /// A pipe table
    Markdown,
    /// A tabular environment that needs no package
    Latex,
}

impl Format {
    /// The table with its notes, ending in a line break.
    pub fn render(self, table: &Comparison) -> String {
        let escape = |text: &String| text.chars().map(|c| self.escape(c)).collect::<String>();
        let cells: Vec<Vec<String>> =
            table.cells().iter().map(|row| row.iter().map(escape).collect()).collect();
        let (rows, notes) = (aligned(&cells, |column| column == 0), table.notes());
        let figures = cells[0].len().saturating_sub(1);
        let lines: Vec<String> = match self {
            Self::Json => vec![serde_json::to_string_pretty(table).unwrap_or_default()],
            Self::Text => {
                let rows = rows.iter().map(|row| row.join("  "));
                rows.chain([String::new()]).chain(notes.iter().map(escape)).collect()
            }
            Self::Markdown => {
                let mut lines: Vec<_> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
                lines.insert(1, format!("|---|{}", "--:|".repeat(figures)));
                lines.push(String::new());
                lines.into_iter().chain(notes.iter().map(|note| format!("- {}", escape(note)))).collect()
            }
            Self::Latex => {
                // The braces keep a name that starts with `[` or `*` from being read as part of the `\\` before it.
                let mut lines: Vec<_> =
                    rows.iter().map(|row| format!(r"{{}}{} \\", row.join(" & "))).collect();
                lines.insert(1, r"\hline".into());
                lines.insert(0, format!("\\begin{{tabular}}{{l{}}}\n\\hline", "r".repeat(figures)));
                lines.push("\\hline\n\\end{tabular}".into());
                lines
                    .into_iter()
                    .chain(notes.iter().map(|note| format!("% {}", note.escape_debug())))
                    .collect()
            }
        };
        lines.join("\n") + "\n"
    }

    fn escape(self, c: char) -> String {
        match (self, c) {
            _ if c.is_control() => c.escape_default().map(|c| self.escape(c)).collect(),
            (Self::Markdown, '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$') => {
                format!(r"\{c}")
            }
            (Self::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => format!(r"\{c}"),
            (Self::Latex, '\\') => r"\textbackslash{}".into(),
            (Self::Latex, '~') => r"\textasciitilde{}".into(),
            (Self::Latex, '^') => r"\textasciicircum{}".into(),
            (Self::Latex, '<') => r"\textless{}".into(),
            (Self::Latex, '>') => r"\textgreater{}".into(),
            (Self::Latex, '|') => r"\textbar{}".into(),
            _ => c.into(),
        }
    }
}
