//! Coverage as Markdown, for a pull request: what changed, what ran, and what did not and why.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::{Coverage, MethodId, Session};
use crate::{android::java_name, text::inert};

/// The most rows in a table. A comment on GitHub holds 65,536 characters.
const ROW_LIMIT: usize = 50;

/// The most characters in a cell.
const CELL_LIMIT: usize = 200;

impl Coverage<'_> {
    /// A summary in GitHub's Markdown, with methods named as in the source.
    pub fn to_markdown(&self) -> String {
        fmt::from_fn(|out| self.write_markdown(out)).to_string()
    }

    fn write_markdown(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "## {}\n", self.headline())?;
        Session::warning(&self.sessions).iter().try_for_each(|warning| writeln!(out, "> **{warning}**\n"))?;
        for (name, value) in self.origin() {
            writeln!(out, "- {name}: {}", code(&value))?;
        }
        if !self.tests.is_empty() {
            writeln!(out, "- Tests: {}", self.tally())?;
        }
        let facts = self.target.facts();
        for note in self.notes().chain(facts.remarks.iter().cloned()) {
            writeln!(out, "- {}", code(&note))?;
        }

        let (reasons, tests) = (self.reasons(), self.tests_by_method());
        let row = |id: MethodId, last: String| {
            let method = self.target.descriptor(id);
            let is_added = facts.added.as_ref().map(|added| added.iter().any(|it| it == method));
            let change =
                is_added.map_or("added or edited", |is_added| if is_added { "added" } else { "edited" });
            [code(&source_name(method)), change.into(), last]
        };
        let (ran, missed): (Vec<_>, Vec<_>) =
            self.target.methods().map(|it| it.0).partition(|&id| self.is_covered(id));
        let why = |id: &MethodId| reasons.get(id).map(|reason| code(reason)).unwrap_or_default();
        table(out, "Did not run", ["Method", "Change", "Why"], &missed, |id| row(*id, why(id)))?;

        let failures = self.tests.iter().filter_map(|(name, test)| {
            test.verdict
                .as_ref()
                .filter(|(outcome, _)| outcome.is_failure())
                .map(|verdict| (name, verdict, test))
        });
        table(
            out,
            "Tests that did not pass",
            ["Test", "Outcome", "Why", "Saved"],
            &failures.collect_vec(),
            |it| {
                let (name, (outcome, message), test) = it;
                let saved = test.evidence.iter().map(|file| code(file)).join(" ");
                [
                    code(super::brief(name)),
                    outcome.to_string(),
                    code(message.lines().next().unwrap_or_default()),
                    saved,
                ]
            },
        )?;
        table(out, "Crashes and freezes", ["What", "Where"], &self.crashes, |crash| {
            [code(&crash.headline()), code(crash.stack.first().map_or("", String::as_str))]
        })?;
        table(out, "Ran", ["Method", "Change", "Under"], &ran, |&id| {
            row(
                id,
                match &tests[id.index()][..] {
                    [only] => code(super::brief(only)),
                    [] => String::new(),
                    several => format!("{} tests", several.len()),
                },
            )
        })
    }
}

fn table<T, const N: usize>(
    out: &mut fmt::Formatter,
    title: &str,
    headings: [&str; N],
    items: &[T],
    row: impl Fn(&T) -> [String; N],
) -> fmt::Result {
    if items.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n### {title} ({})\n\n| {} |\n|{}", items.len(), headings.join(" | "), "---|".repeat(N))?;
    for item in items.iter().take(ROW_LIMIT) {
        writeln!(out, "| {} |", row(item).map(|cell| cell.replace('|', "\\|")).join(" | "))?;
    }
    match items.len().saturating_sub(ROW_LIMIT) {
        0 => Ok(()),
        more => writeln!(out, "\nThe HTML report has the other {more}."),
    }
}

/// Text as a code span, in which no markup, link or mention takes effect.
fn code(text: &str) -> String {
    let text = inert(text).replace('`', "'");
    match text.char_indices().nth(CELL_LIMIT) {
        _ if text.is_empty() => text,
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// `com.shop.Cart.pay(int, String[])` for `Lcom/shop/Cart;->pay(I[Ljava/lang/String;)V`.
pub(in crate::device) fn source_name(descriptor: &str) -> String {
    const PRIMITIVES: [(char, &str); 8] = [
        ('Z', "boolean"),
        ('B', "byte"),
        ('C', "char"),
        ('S', "short"),
        ('I', "int"),
        ('J', "long"),
        ('F', "float"),
        ('D', "double"),
    ];
    let Some((class, (name, mut rest))) =
        descriptor.split_once("->").and_then(|(class, it)| Some((class, it.split_once('(')?)))
    else {
        return descriptor.into();
    };
    let mut parameters = Vec::new();
    loop {
        let element = rest.trim_start_matches('[');
        let primitive =
            PRIMITIVES.iter().find_map(|&(letter, name)| Some((name, element.strip_prefix(letter)?)));
        let Some((kind, after)) = primitive.or_else(|| element.strip_prefix('L')?.split_once(';')) else {
            break;
        };
        parameters.push(
            kind.rsplit('/').next().unwrap_or(kind).to_owned() + &"[]".repeat(rest.len() - element.len()),
        );
        rest = after;
    }
    let mut text = java_name(class);
    let _ = match name {
        "<clinit>" => write!(text, " (static initialiser)"),
        "<init>" => write!(text, "({})", parameters.join(", ")),
        _ => write!(text, ".{name}({})", parameters.join(", ")),
    };
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_method_is_named_as_in_its_source() {
        for (descriptor, expected) in [
            ("Lcom/shop/Cart;->pay(I[[Ljava/lang/String;Z)J", "com.shop.Cart.pay(int, String[][], boolean)"),
            ("Lcom/shop/Cart$1;-><init>()V", "com.shop.Cart$1()"),
            ("La;-><clinit>()V", "a (static initialiser)"),
            ("La;->odd", "La;->odd"),
        ] {
            assert_eq!(super::source_name(descriptor), expected);
        }
    }
}
