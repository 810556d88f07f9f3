//! A query as a CSPm script, whose counterexample is the route: a `trans` event for each call, and then `Found`.

use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Condition, Error, Hop, Identifiers, Link, PageId, Query, Router, query::Search};

/// The names that the scripts define or bind.
const RESERVED: [&str; 33] = [
    "Screen",
    "Found",
    "trans",
    "Path",
    "NB",
    "ReachFromTo",
    "start",
    "end",
    "toEnd",
    "X",
    "ev",
    "dest",
    "Outside",
    "Links",
    "here",
    "via",
    "n",
    "Left",
    "Flag",
    "f",
    "on",
    "Needs",
    "Makes",
    "Alphabet",
    "State",
    "Device",
    "Given",
    "System",
    "Goal",
    "Via",
    "Anywhere",
    "Moves",
    "e",
];

impl Router {
    /// The model and the assertion that give the query's route.
    pub fn cspm(&self, query: &Query) -> Result<String, Error> {
        let search = self.resolve(query)?;
        let mut identifiers = Identifiers::new(&RESERVED);
        let links = self.links();
        let screens = links.pages().map(|page| identifiers.fresh(links.name(page))).collect();
        let flags = self.flags().chain(search.unsatisfiable.iter().map(|condition| &*condition.flag));
        let flags = flags.unique().map(|flag| (flag, identifiers.fresh(flag))).collect();
        Ok(Model { router: self, query, search: &search, screens, flags }.to_string())
    }
}

struct Model<'a> {
    router: &'a Router,
    query: &'a Query,
    search: &'a Search,
    screens: Vec<String>,
    flags: IndexMap<&'a str, String>,
}

impl fmt::Display for Model<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let links = self.router.links();
        let names = links.pages().map(|page| (links.name(page), self.screen(page)));
        let flags = self.flags.iter().map(|(&flag, identifier)| (flag, identifier.as_str()));
        let mut renamed = names.chain(flags).filter(|(name, identifier)| name != identifier).peekable();
        if renamed.peek().is_some() {
            renamed.try_for_each(|(name, identifier)| writeln!(out, "-- {identifier} is {name:?}"))?;
            writeln!(out)?;
        }
        let Search { bounds, via, .. } = self.search;
        let is_plain =
            self.flags.is_empty() && via.is_empty() && bounds.avoid.is_empty() && bounds.without.is_empty();
        match bounds.start.page {
            Some(start) if is_plain => self.plain(out, start),
            _ => self.conditional(out),
        }
    }
}

impl Model<'_> {
    fn screen(&self, page: PageId) -> &str {
        &self.screens[page.index()]
    }

    fn place(&self, page: Option<PageId>) -> &str {
        page.map_or("Outside", |page| self.screen(page))
    }

    /// The model of the AETing thesis, for a route with no conditions.
    fn plain(&self, out: &mut fmt::Formatter<'_>, start: PageId) -> fmt::Result {
        writeln!(out, "datatype Screen = {}\n", self.screens.join(" | "))?;
        writeln!(out, "channel Found\nchannel trans: Screen.Screen\n")?;
        let links = self.router.links();
        for page in links.pages() {
            let leaving = self.router.machines.leaving(Some(page)).iter();
            let targets = leaving.filter_map(|&link| links.link(link).hop.target()).unique();
            let here = self.screen(page);
            match &targets.map(|target| self.screen(target)).collect_vec()[..] {
                [] => {}
                [only] => writeln!(out, "Path({here}) = trans.{here}.{only} -> Path({only})")?,
                all => writeln!(
                    out,
                    "Path({here}) = [] dest: {{{}}} @ trans.{here}.dest -> Path(dest)",
                    all.join(", ")
                )?,
            }
        }
        writeln!(out, "Path(NB) = STOP\n\nReachFromTo(start, end) =")?;
        if start == self.search.goal {
            writeln!(out, "  start == end & Found -> STOP")?;
        } else {
            writeln!(out, "  let toEnd = {{trans.X.end | X <- Screen}}")?;
            writeln!(out, "  within Path(start) [|toEnd|] ([] ev:toEnd @ ev -> Found -> STOP)")?;
        }
        let (start, goal) = (self.screen(start), self.screen(self.search.goal));
        writeln!(out, "\nassert Path({start}) [T= ReachFromTo({start}, {goal})")
    }

    /// The model with flags, waypoints or bounds. Links are numbered, as two between the same pages may differ.
    fn conditional(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (links, machines) = (self.router.links(), &self.router.machines);
        let mut blocked = vec![false; links.links().len()];
        self.search.bounds.blocked(machines).for_each(|link| blocked[link.index()] = true);
        let open = || {
            links.numbered_links().filter(|(id, _)| !blocked[id.index()]).map(|(id, link)| (id.index(), link))
        };

        writeln!(out, "datatype Screen = {} | Outside\n", self.screens.join(" | "))?;
        writeln!(
            out,
            "channel Found\nchannel trans: Screen.Screen.{{0..{}}}\n",
            blocked.len().saturating_sub(1)
        )?;
        writeln!(out, "-- Each link is its destination and its number. What is to be avoided is left out.")?;
        for page in links.pages().map(Some).chain([None]) {
            let leaving = machines.leaving(page).iter().filter(|link| !blocked[link.index()]);
            let mut pairs = leaving
                .map(|&link| format!("({}, {})", self.place(links.link(link).hop.target()), link.index()));
            writeln!(out, "Links({}) = {{{}}}", self.place(page), pairs.join(", "))?;
        }
        let mut anywhere =
            open().filter(|(_, link)| link.hop == Hop::Device).map(|(number, _)| format!("(here, {number})"));
        writeln!(out, "Moves(here) = union(Links(here), {{{}}})\n", anywhere.join(", "))?;
        writeln!(out, "Goal = {}", self.screen(self.search.goal))?;
        writeln!(
            out,
            "Via = <{}>\n",
            self.search.waypoints().into_iter().map(|page| self.screen(page)).join(", ")
        )?;
        out.write_str(NAVIGATION)?;

        let mut system = format!("Path({}, Via)", self.place(self.search.bounds.start.page));
        if !self.flags.is_empty() {
            self.device(out, &open().collect_vec())?;
            system += " [| Union({Alphabet(f) | f <- Flag}) |] Device";
        }
        writeln!(out, "\nSystem = {system}\n\nassert (System [| {{Found}} |] STOP) [T= System")
    }

    fn device(&self, out: &mut fmt::Formatter<'_>, links: &[(usize, &Link)]) -> fmt::Result {
        writeln!(out, "\ndatatype Flag = {}", self.flags.values().join(" | "))?;
        let given =
            self.query.given.iter().map(|text| Condition::parse(text)).filter(|condition| condition.on);
        writeln!(
            out,
            "Given = {{{}}}\n",
            given.filter_map(|condition| self.flags.get(&*condition.flag)).join(", ")
        )?;
        let at_the_end = self.search.requires.iter().map(|&need| self.router.machines.condition(need));
        let at_the_end = at_the_end
            .chain(self.search.unsatisfiable.iter().cloned())
            .map(|need| (need, "{Found}".to_owned()));
        let (mut needs, mut makes) = (at_the_end.collect_vec(), Vec::new());
        for &(number, link) in links {
            let events = match link.hop {
                Hop::Between(source, target) => {
                    format!("{{trans.{}.{}.{number}}}", self.screen(source), self.screen(target))
                }
                Hop::Entry(page) => format!("{{trans.Outside.{}.{number}}}", self.screen(page)),
                Hop::Device => format!("Anywhere({number})"),
            };
            needs.extend(link.effects.requires().iter().map(|condition| (condition.clone(), events.clone())));
            makes.extend(link.effects.ensures().iter().map(|condition| (condition.clone(), events.clone())));
        }
        for (function, mut uses) in [("Needs", needs), ("Makes", makes)] {
            uses.sort_by(|a, b| a.0.cmp(&b.0));
            for group in uses.chunk_by(|a, b| a.0 == b.0) {
                let (Condition { flag, on }, events) =
                    (&group[0].0, group.iter().map(|(_, events)| events).join(", "));
                writeln!(out, "{function}({}, {on}) = Union({{{events}}})", self.flags[&**flag])?;
            }
            writeln!(out, "{function}(_, _) = {{}}")?;
        }
        out.write_str(DEVICE)
    }
}

const NAVIGATION: &str = "\
Left(here, via) = if not null(via) and head(via) == here then tail(via) else via
Path(here, via) =
  ([] (dest, n): Moves(here) @ trans.here.dest.n -> Path(dest, Left(dest, via)))
  [] ((here == Goal and null(via)) & Found -> STOP)
";

const DEVICE: &str = "
Anywhere(n) = {trans.X.X.n | X <- Screen}
Alphabet(f) = Union({union(Needs(f, on), Makes(f, on)) | on <- Bool})
State(f, on) =
  [] e: diff(Alphabet(f), Needs(f, not on)) @ e -> State(f, if member(e, Makes(f, not on)) then not on else on)
Device = || f: Flag @ [Alphabet(f)] State(f, member(f, Given))
";
