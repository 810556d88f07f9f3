//! Takes texts through every step from lexing to name resolution, into one growing [`Program`].

use std::sync::Arc;

use super::files::default_files;
use super::include::{self, add_source};
use super::lexer::Output;
use super::parser::{Level, Parse};
use super::resolve::{Index, Outline, Resolver, Scopes};
use super::surface::{Declaration, Forms};
use super::token::{Names, Tokens};
use super::{Assertion, Diagnostic, Diagnostics, ExprId, Files, Program, Span};

/// The errors of a text that does not parse, or else what it gave. Errors in names are in the [`Outline`], so
/// that type errors can be reported with them.
pub type Read<T> = Result<(T, Outline), Vec<Diagnostic>>;

/// Parses a text as if it were the file `name`, without looking at its names or types.
///
/// ```
/// use aeting::syntax::check_syntax;
///
/// assert!(check_syntax("part.csp", "P = declared_elsewhere -> P").is_ok());
/// let refused = check_syntax("part.csp", "P = a ->").unwrap_err();
/// assert_eq!(refused.lines(), ["part.csp:1:9: expected an expression, found the end of the text"]);
/// ```
pub fn check_syntax(name: &str, text: &str) -> Result<(), Diagnostics> {
    let mut reader = Reader::new(default_files());
    let parsed = reader.parse(name, text.into(), &mut Forms::default(), |parse, tokens| {
        parse.declarations(tokens, Level::Top)
    });
    parsed.map(drop).map_err(|errors| Diagnostics::sorted(errors, reader.program.sources))
}

/// A program, and the names that further text can use.
#[derive(Clone, Debug)]
pub struct Reader {
    pub program: Program,
    files: Arc<dyn Files>,
    names: Names,
    scopes: Scopes,
}

impl Reader {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { program: Program::default(), files, names: Names::default(), scopes: Scopes::default() }
    }

    /// Reads the root text. Each override is a constant's name and the expression to use for it, or a
    /// datatype's name and its constructors.
    pub fn script(&mut self, name: &str, text: String, overrides: &[(String, String)]) -> Read<()> {
        let mut forms = Forms::default();
        let mut declarations =
            self.parse(name, text, &mut forms, |parse, tokens| parse.declarations(tokens, Level::Top))?;
        let mut values = Vec::new();
        for (name, text) in overrides {
            let named = self.names.find(name);
            let is_named = |it: &&mut Declaration| matches!(it, Declaration::Datatype(ident, _) if Some(ident.name) == named);
            if let Some(datatype) = declarations.iter_mut().find(is_named) {
                let text = format!("datatype {name} = {}", text.replace(['\n', '\r'], " "));
                let mut given =
                    self.parse(&format!("<value of {name}>"), text, &mut forms, |parse, tokens| {
                        parse.declarations(tokens, Level::Top)
                    })?;
                *datatype = given.swap_remove(0);
                continue;
            }
            let value =
                self.parse(&format!("<value of {name}>"), text.clone(), &mut forms, |parse, tokens| {
                    parse.expression(tokens)
                })?;
            values.push((name.as_str(), value));
        }
        Ok(self.resolver(&forms).run(|resolver| resolver.script(&declarations, &values)))
    }

    /// Reads all that can be read of the root text, and notes what each name refers to. It also gives the syntax errors.
    pub fn index(&mut self, name: &str, text: String) -> (Index, Outline, Vec<Diagnostic>) {
        let mut forms = Forms::default();
        let (declarations, errors) =
            self.recover(name, text, &mut forms, |parse, tokens| parse.declarations(tokens, Level::Top));
        let declarations = declarations.unwrap_or_default();
        let (index, outline) = self.resolver(&forms).run(|resolver| resolver.indexed_script(&declarations));
        (index, outline, errors)
    }

    pub fn expression(&mut self, text: &str) -> Read<ExprId> {
        let mut forms = Forms::default();
        let form =
            self.parse("<expression>", text.into(), &mut forms, |parse, tokens| parse.expression(tokens))?;
        Ok(self.resolver(&forms).run(|resolver| resolver.expression(form)))
    }

    pub fn assertion(&mut self, text: &str) -> Read<Assertion> {
        let mut forms = Forms::default();
        let assert =
            self.parse("<assertion>", text.into(), &mut forms, |parse, tokens| parse.assertion(tokens))?;
        Ok(self.resolver(&forms).run(|resolver| resolver.assertion(&assert)))
    }

    /// Reads definitions into a new top level around the old one. `check` gives their errors, and if there are
    /// any the old top level stays.
    pub fn definitions(
        &mut self,
        text: &str,
        check: impl FnOnce(&Program, Outline) -> Vec<Diagnostic>,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut forms = Forms::default();
        let declarations = self.parse("<definition>", text.into(), &mut forms, |parse, tokens| {
            parse.declarations(tokens, Level::Let)
        })?;
        let (top, globals) = (self.scopes.top, self.program.globals.len());
        let ((), outline) = self.resolver(&forms).run(|resolver| resolver.script(&declarations, &[]));
        let errors = check(&self.program, outline);
        if errors.is_empty() {
            return Ok(());
        }
        self.scopes.top = top;
        self.program.globals.truncate(globals);
        Err(errors)
    }

    fn parse<T>(
        &mut self,
        name: &str,
        text: String,
        forms: &mut Forms,
        parser: impl FnOnce(Parse<'_>, &Tokens) -> Option<T>,
    ) -> Result<T, Vec<Diagnostic>> {
        let (parsed, errors) = self.recover(name, text, forms, parser);
        parsed.filter(|_| errors.is_empty()).ok_or(errors)
    }

    /// Parses a text, going on after a declaration that has an error.
    fn recover<T>(
        &mut self,
        name: &str,
        text: String,
        forms: &mut Forms,
        parser: impl FnOnce(Parse<'_>, &Tokens) -> Option<T>,
    ) -> (Option<T>, Vec<Diagnostic>) {
        let (sources, names, mut errors) = (&mut self.program.sources, &mut self.names, Vec::new());
        let source = match add_source(sources, name, text, Span::NONE) {
            Ok(source) => source,
            Err(error) => return (None, vec![error]),
        };
        let tokens = include::tokens(
            &source,
            &*self.files,
            sources,
            Output { tokens: Tokens::default(), names, errors: &mut errors },
        );
        (parser(Parse { sources, names, forms, errors: &mut errors }, &tokens), errors)
    }

    fn resolver<'a>(&'a mut self, forms: &'a Forms) -> Resolver<'a> {
        Resolver::new(&mut self.program, &mut self.scopes, &self.names, forms)
    }
}
