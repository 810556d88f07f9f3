//! `monkey`: seeded events, a hundred times as fast as asked. It has the real one's fault: unless the status
//! bar is held shut, some swipe opens the quick settings and turns off Wi-Fi, and unless the Home button is off,
//! some tap leaves the app.

use std::{thread, time::Duration};

use super::{
    phone::{Phone, State},
    screen::{CLICK, HEIGHT, SWIPE},
    shell::{Answer, Words},
};

pub fn run(phone: &Phone, mut words: Words) -> Answer {
    let package = words.value("-p").unwrap_or_default();
    let mut number = |option| words.value(option).and_then(|value| value.parse::<u32>().ok());
    let (seed, throttle) = (number("-s").unwrap_or(0), number("--throttle").unwrap_or(0));
    let has_system_keys = number("--pct-syskeys") != Some(0);
    let switches_apps = number("--pct-appswitch") != Some(0);
    let count: u32 =
        words.0.last().and_then(|count| count.parse().ok()).ok_or("** Error: Count not specified\n")?;

    let mut state = phone.state();
    let app =
        state.apps.get(package).map(|installed| installed.app.clone()).filter(|app| !app.screens.is_empty());
    let app = app.ok_or("** No activities found to run, monkey aborted.\n")?;
    let pid = Some(state.new_pid());
    state.monkey = pid;
    state.launch(&app, 0);
    drop(state);

    let mut random = fastrand::Rng::with_seed(seed.into());
    for injected in 1..count {
        thread::sleep(Duration::from_millis(throttle.into()) / 100);
        let mut state = phone.state();
        if state.monkey != pid {
            return Err("Terminated\n".into());
        }
        if state.apps.get(package).is_none_or(|installed| installed.pid.is_none()) {
            state.monkey = None;
            return Err(format!(
                "// CRASH: {package}\n** Monkey aborted due to error.\nEvents injected: {injected}\n"
            ));
        }
        if random.u8(..100) < 2 && switches_apps {
            state.launch(&app, 0);
        }
        inject(&mut state, &mut random, has_system_keys);
    }
    phone.state().monkey = None;
    Ok(format!("Events injected: {count}\n"))
}

/// Most of Monkey's events move a pointer or the focus, and do nothing.
fn inject(state: &mut State, random: &mut fastrand::Rng, has_system_keys: bool) {
    match (random.u8(..100), random.u32(..HEIGHT)) {
        (..10, y) => state.touch(y, CLICK),
        (10..14, y) => state.touch(y, SWIPE),
        (14..16, _) => state.press("menu"),
        (16..18, _) if has_system_keys => state.press("back"),
        (18, _) if !state.is_status_bar_shut => state.switch("wifi", false),
        (19, ..300) if !state.is_home_disabled => state.press("home"),
        _ => {}
    }
}
