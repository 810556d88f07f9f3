//! Loading page objects, finding routes and generating tests, at the size of the AETing thesis and at ten times that.

use std::{fmt::Write, fs, hint::black_box, path::Path};

use aeting::{
    pages::Suite,
    route::{LinkStructure, Query, Router},
    scenario::{self, Located},
    testgen,
};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use fastrand::Rng;

/// Writes a file for each page, with five links: one round a ring, and four at random. A fifth of the random ones
/// need or set one of the flags.
fn write_pages(folder: &Path, pages: usize, flags: usize) {
    let mut random = Rng::with_seed(1);
    for page in 0..pages {
        let mut text = format!(
            "@page_object('app.p{page}', version='1.0')\nclass P{page}:\n    window = 'app/.A{page}'\n"
        );
        if page == 0 {
            text += "\n    @entry_point\n    def open(self):\n        launch_app()\n";
        }
        for link in 0..5 {
            let target = if link == 0 { (page + 1) % pages } else { random.usize(..pages) };
            let effect = match random.usize(..20) {
                kind @ 0..4 if flags > 0 && link > 0 => {
                    format!(
                        ", {}=['f{}']",
                        if kind == 0 { "sets" } else { "requires" },
                        random.usize(..flags)
                    )
                }
                _ => String::new(),
            };
            writeln!(text, "\n    b{link} = dict(text='B{link}')\n\n    @go_to('app.p{target}'{effect})")
                .unwrap();
            writeln!(text, "    def go{link}(self):\n        self.b{link}.click()").unwrap();
        }
        fs::write(folder.join(format!("p{page}.py")), text).unwrap();
    }
}

fn scenarios(pages: usize) -> Vec<Located> {
    let scenario = |number: usize| {
        let widget = serde_json::json!({"attributes": {"android:text": format!("B{}", number % 7)}});
        let step = serde_json::json!({"source": format!("app/.A{}", 2 * number), "action": "onClick", "widget": widget});
        let scenario = scenario::parse(&serde_json::json!({"steps": [step]}).to_string()).unwrap().remove(0);
        Located { origin: number.to_string(), scenario }
    };
    (0..pages / 2).map(scenario).collect()
}

fn routes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("routes");
    group.sample_size(10);
    for (pages, flags) in [(2_000, 0), (20_000, 0), (2_000, 20)] {
        let id = |name| BenchmarkId::new(name, format!("{pages} pages, {flags} flags"));
        let folder = tempfile::tempdir().unwrap();
        write_pages(folder.path(), pages, flags);
        let load = || Suite::load(folder.path(), None).unwrap();
        group.bench_function(id("load"), |bencher| bencher.iter(|| Router::new(load().into_links())));

        let suite = load();
        let (router, mut random) = (Router::new(suite.links().clone()), Rng::with_seed(2));
        let mut query = || {
            Query::between(
                format!("app.p{}", random.usize(..pages)),
                format!("app.p{}", random.usize(..pages)),
            )
        };
        group.bench_function(id("route"), |bencher| bencher.iter(|| router.route(&query()).unwrap()));

        group.bench_function(id("tour"), |bencher| bencher.iter(|| router.tour(&query()).unwrap()));

        let json = suite.links().to_json(false);
        let from_text =
            |query: Query| black_box(Router::new(LinkStructure::parse(&json).unwrap()).route(&query).is_ok());
        group.bench_function(id("read and route"), |bencher| bencher.iter(|| from_text(query())));

        let scenarios = scenarios(pages);
        let generate =
            |out: &Path| testgen::generate(&suite, &scenarios, &testgen::Options::default(), out).unwrap();
        group.bench_function(id("generate"), |bencher| {
            bencher.iter(|| generate(tempfile::tempdir().unwrap().path()))
        });
    }
}

/// A form whose link requires every field, and a ring of pages that each set the flag which their link requires.
fn flags(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("flags");
    group.sample_size(10);
    for size in [100, 1_000] {
        let id = |name| BenchmarkId::new(name, format!("{size} flags"));
        let flags: Vec<_> = (0..size).map(|number| format!("f{number}")).collect();
        let fields: Vec<_> = flags.iter().map(|it| serde_json::json!({"method": it, "sets": [it]})).collect();
        let form =
            serde_json::json!({"form-form": fields, "form-done": {"method": "submit", "requires": flags}});
        let form = || Router::new(LinkStructure::parse(&form.to_string()).unwrap());
        group.bench_function(id("read and route a form"), |bencher| {
            bencher.iter(|| assert!(form().route(&Query::between("form", "done")).unwrap().is_some()))
        });

        let folder = tempfile::tempdir().unwrap();
        let page = |at| {
            let next = (at + 1) % size;
            format!(
                "@page_object('p{at}')\nclass P{at}:\n    @action(sets='f{at}')\n    def act(self): ...\n    \
                 @go_to('p{next}', requires='f{at}')\n    def next(self): ...\n"
            )
        };
        fs::write(folder.path().join("ring.py"), (0..size).map(page).collect::<String>()).unwrap();
        let load = || Suite::load(folder.path(), None).unwrap();
        group
            .bench_function(id("load and lint a ring"), |bencher| bencher.iter(|| load().lint(&[]).unwrap()));
        let ring = Router::new(load().into_links());
        group.bench_function(id("tour a ring"), |bencher| {
            bencher.iter(|| ring.tour(&Query::between("p0", "p0")).unwrap())
        });
    }
}

criterion_group!(benches, routes, flags);
criterion_main!(benches);
