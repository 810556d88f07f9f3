//! Reads `grammar/cspm.ebnf`, and uses it to recognise scripts and to make them up.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::iter::Peekable;

use crate::scripts::{Random, words};

enum Rule {
    Word(&'static str),
    Named(&'static str),
    Optional(Box<Rule>),
    Repeated(Box<Rule>),
    All(Vec<Rule>),
    Any(Vec<Rule>),
}

pub struct Grammar {
    rules: BTreeMap<&'static str, Rule>,
    /// Every keyword and symbol.
    pub words: Vec<&'static str>,
}

fn alternatives(items: &mut Peekable<impl Iterator<Item = &'static str>>) -> Rule {
    let mut any = vec![Vec::new()];
    loop {
        let rule = match items.next().unwrap() {
            ";" | ")" | "]" | "}" => return Rule::Any(any.into_iter().map(Rule::All).collect()),
            "|" => {
                any.push(Vec::new());
                continue;
            }
            "(" => alternatives(items),
            "[" => Rule::Optional(Box::new(alternatives(items))),
            "{" => Rule::Repeated(Box::new(alternatives(items))),
            item if item.starts_with('"') => Rule::Word(item.trim_matches('"')),
            name => Rule::Named(name),
        };
        any.last_mut().unwrap().push(rule);
    }
}

impl Grammar {
    pub fn read() -> Self {
        let text = include_str!("../../grammar/cspm.ebnf");
        let code = text.split("(*").map(|part| part.split_once("*)").map_or(part, |(_, after)| after));
        let items = code.flat_map(str::split_whitespace);
        let words: BTreeSet<_> =
            items.clone().filter_map(|item| item.strip_prefix('"')?.strip_suffix('"')).collect();
        let (mut items, mut rules) = (items.peekable(), BTreeMap::new());
        while let Some(name) = items.next() {
            assert_eq!(items.next(), Some("="), "after {name}");
            rules.insert(name, alternatives(&mut items));
        }
        Self { rules, words: words.into_iter().collect() }
    }

    pub fn accepts(&self, text: &str) -> bool {
        let words = words(text, &self.words);
        let mut recogniser = Recogniser { grammar: self, words: &words, known: HashMap::new() };
        recogniser.ends(&self.rules["script"], 0).contains(&words.len())
    }

    /// A random text that the rule `name` stands for, with its names taken from `names`.
    pub fn sentence(&self, name: &'static str, names: &[&'static str], random: &mut Random) -> String {
        let mut writer = Writer { grammar: self, names, random, text: String::new(), budget: 14 };
        writer.write(&Rule::Named(name));
        writer.text
    }
}

struct Recogniser<'a> {
    grammar: &'a Grammar,
    words: &'a [(&'a str, bool)],
    known: HashMap<(&'static str, usize), BTreeSet<usize>>,
}

impl Recogniser<'_> {
    /// Every place where a match of `rule` that starts at `at` can end.
    fn ends(&mut self, rule: &Rule, at: usize) -> BTreeSet<usize> {
        let (word, first) = self.words.get(at).copied().unwrap_or(("", true));
        let one = |matches: bool| matches.then_some(at + 1).into_iter().collect();
        let named = word.starts_with(|c: char| c.is_ascii_alphabetic());
        match rule {
            Rule::Word(wanted) => one(word == *wanted),
            Rule::Named("NEWLINE") => first.then_some(at).into_iter().collect(),
            Rule::Named("NAME") => {
                one(named && !word.contains(':') && !crate::grammar::KEYWORDS.contains(&word))
            }
            Rule::Named("QUALIFIED") => one(named && word.contains(':')),
            Rule::Named("NUMBER") => one(word.parse::<u64>().is_ok()),
            Rule::Named("CHARACTER") => one(word.starts_with('\'')),
            Rule::Named("STRING") => one(word.starts_with('"')),
            Rule::Named(name) => self.known.get(&(*name, at)).cloned().unwrap_or_else(|| {
                let ends = self.ends(&self.grammar.rules[name], at);
                self.known.insert((name, at), ends.clone());
                ends
            }),
            Rule::Optional(rule) => self.ends(rule, at).into_iter().chain([at]).collect(),
            Rule::Repeated(rule) => {
                let (mut ends, mut open) = (BTreeSet::from([at]), vec![at]);
                while let Some(at) = open.pop() {
                    open.extend(self.ends(rule, at).into_iter().filter(|&end| ends.insert(end)));
                }
                ends
            }
            Rule::All(rules) => rules.iter().fold(BTreeSet::from([at]), |starts, rule| {
                starts.into_iter().flat_map(|at| self.ends(rule, at)).collect()
            }),
            Rule::Any(rules) => rules.iter().flat_map(|rule| self.ends(rule, at)).collect(),
        }
    }
}

struct Writer<'a> {
    grammar: &'a Grammar,
    names: &'a [&'static str],
    random: &'a mut Random,
    text: String,
    /// How many more free choices may be made. After that the text is ended as soon as it can be.
    budget: usize,
}

impl Writer<'_> {
    fn chance(&mut self, one_in: usize) -> bool {
        let taken = self.budget > 0 && self.random.below(one_in) == 0;
        self.budget -= usize::from(taken);
        taken
    }

    fn word(&mut self, word: &str) {
        self.text += word;
        self.text += " ";
    }

    fn write(&mut self, rule: &Rule) {
        match rule {
            Rule::Word(word) => self.word(word),
            Rule::Named("NAME") => {
                let name = *self.random.pick(self.names);
                self.word(name);
            }
            Rule::Named("NEWLINE") => self.word("\n"),
            Rule::Named("QUALIFIED") => self.word("Bit::get"),
            Rule::Named("NUMBER") => self.word("1"),
            Rule::Named("CHARACTER") => self.word("'c'"),
            Rule::Named("STRING") => self.word("\"text\""),
            Rule::Named(name) => self.named(name),
            Rule::Optional(rule) if self.chance(6) => self.write(rule),
            Rule::Optional(_) => {}
            Rule::Repeated(rule) => {
                while self.chance(16) {
                    self.write(rule);
                }
            }
            Rule::All(rules) => rules.iter().for_each(|rule| self.write(rule)),
            Rule::Any(rules) => {
                let rule = self.random.pick(rules);
                self.write(rule);
            }
        }
    }

    fn named(&mut self, name: &str) {
        let rules = &self.grammar.rules;
        let start = self.text.len();
        match name {
            "postfix" | "atom" | "atom_pattern" | "type" | "atom_type" if !self.chance(3) => {
                self.write(&Rule::Named("NAME"))
            }
            _ => self.write(&rules[name]),
        }
        // Brackets stand in for the two rules that the grammar states in words.
        if name == "open" || name == "comparison" && self.text[start..].contains(" > ") {
            self.text.insert_str(start, "( ");
            self.word(")");
        }
    }
}
