//! The HTML report, as text and in Chromium.

use std::process::Command;

use insta::assert_snapshot;

use crate::sandbox::{HOSTILE, Sandbox, TOUR, steady};

fn page(script: &str, words: &str) -> String {
    let sandbox = Sandbox::with(&[("model.csp", script)]);
    sandbox.run(&format!("model.csp --report page.html {words}"));
    sandbox.read("page.html")
}

/// What `probe`, a JavaScript expression, gives once the page has loaded. None if there is no Chromium.
fn in_chromium(page: &str, probe: &str) -> Option<String> {
    let sandbox = Sandbox::with(&[]);
    let script = format!(
        "<script>addEventListener('load', () => document.body.replaceChildren('«' + ({probe}) + '»'))</script>"
    );
    sandbox.write("page.html", page.replace("</body>", &(script + "</body>")));
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    chromium.args(["--disable-component-update", "--disable-sync", "--disable-quic", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&sandbox.path("page.html").metadata().unwrap()) == 0 {
        // It refuses to start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    let Ok(output) = chromium.arg(sandbox.path("page.html")).output() else {
        prerequisites::skip("chromium is not installed");
        return None;
    };
    let dom = String::from_utf8_lossy(&output.stdout);
    let answer =
        dom.split(['«', '»']).nth(1).unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    Some(answer.to_owned())
}

#[test]
fn html() {
    let page = page(TOUR, "--index 1");
    let main = &page[page.find("<header>").unwrap()..page.find("<h2>Source").unwrap()];
    let without_drawings =
        main.split("<svg").map(|part| part.split_once("</svg>").map_or(part, |(_, rest)| rest));
    assert_snapshot!(steady(&without_drawings.collect::<Vec<_>>().join("<svg/>").replace("<div", "\n<div")));
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let page = page(TOUR, "");
    assert_eq!(page.matches("href=").count(), page.matches("href=\"#").count());
    assert!(["src=\"", "url(", "@import", "<link"].iter().all(|reference| !page.contains(reference)));
}

#[test]
fn markup_in_names_and_strings_stays_text() {
    let page = page(HOSTILE, "");
    assert_eq!(page.matches("<script").count(), 1);
    assert!(["<img", "<b>bold", "<i>italic", "<u>", "<!--"].iter().all(|markup| !page.contains(markup)));
    let probe = "[document.title, document.querySelectorAll('img, u').length, document.body.textContent.includes('<img src=x')]";
    if let Some(answer) = in_chromium(&page, probe) {
        assert_eq!(answer, "model.csp – aeting-check,0,true");
    }
}

#[test]
fn a_counterexample_can_be_stepped_through() {
    let probe = "['first', 'next', 'next', 'back', 'last'].map((move) => {
        document.querySelector(`[data-go=${move}]`).click();
        const text = (selector) => document.querySelector(selector)?.textContent.trim() ?? '';
        return [text('.current .label'), document.querySelectorAll('.ahead').length, text('.graph .here')].join('/');
    }).join(' ')";
    if let Some(answer) = in_chromium(&page(TOUR, "--index 1"), probe) {
        assert_eq!(answer, "/3/Pipe 1a/2/1 2τ (c)/1/2 1a/2/1 3a/0/2");
    }
}

#[test]
fn the_page_is_also_a_format_of_the_output() {
    let sandbox = Sandbox::with(&[("model.csp", TOUR)]);
    assert_eq!(sandbox.run("model.csp --out out.html --report page.html").out, "");
    assert_eq!(sandbox.read("out.html"), sandbox.read("page.html"));
    assert_eq!(steady(&sandbox.run("model.csp --format html").out), steady(&sandbox.read("page.html")));
}
