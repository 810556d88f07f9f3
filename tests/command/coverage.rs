//! What a script never reaches, as text, as LCOV and on the page.

use crate::sandbox::Sandbox;

const SHARED: &str = "channel a, b\nP = a -> P\n [] b -> P\nQ = a -> Q\n";

fn two_scripts() -> Sandbox {
    let using =
        |blocked| format!("include \"shared.csp\"\nassert P [| {{{blocked}}} |] STOP :[deadlock free]\n");
    Sandbox::with(&[("shared.csp", SHARED), ("x.csp", &using("a")), ("y.csp", &using("b"))])
}

#[test]
fn the_text_gives_each_gap_its_line_and_leaves_the_status_alone() {
    let sandbox = two_scripts();
    let ran = sandbox.run("y.csp --coverage");
    ran.exits(0)
        .says("shared.csp:3:5: never performed: b -> P")
        .says("shared.csp:4:1: never entered: the definition of Q");
    sandbox.run("y.csp").exits(0).omits("never");
}

#[test]
fn lcov_and_the_page_join_the_scripts_that_include_one_file() {
    let sandbox = two_scripts();
    sandbox.run("x.csp y.csp --lcov c.info --report r.html").exits(0);
    let expected = "TN:\nSF:shared.csp\nFN:2,P\nFN:4,Q\nFNDA:1,P\nFNDA:0,Q\nFNF:2\nFNH:1\nBRDA:2,0,0,1\nBRDA:3,0,0,1\n\
                    BRDA:4,0,0,0\nBRF:3\nBRH:2\nDA:2,1\nDA:3,1\nDA:4,0\nLF:3\nLH:2\nend_of_record\n";
    assert_eq!(sandbox.read("c.info"), expected);
    assert_eq!(sandbox.run("x.csp y.csp --format lcov").exits(0).out, expected);
    let page = sandbox.read("r.html");
    assert_eq!(page.matches("<mark").count(), 1);
    assert!(page.contains("never reached\">Q = a -&gt; Q</mark>"));
}
