//! uiautomator2's server on the device: JSON-RPC over HTTP, one call a connection. Nothing changes on a
//! simulated screen by itself, so every wait is answered at once.

use std::{io, net::TcpStream};

use itertools::Itertools;
use maud::{PreEscaped, html};
use regex::Regex;
use serde_json::{Value, json};

use super::{
    http,
    phone::{Phone, State},
    screen::{CLICK, HEIGHT, LONG_CLICK, SWIPE, View, WIDTH},
};

pub const PORT: &str = "9008";

/// The milliseconds after which a held touch is a long click.
const LONG_PRESS: u64 = 400;

pub fn serve(stream: &TcpStream, phone: &Phone) -> io::Result<()> {
    http::serve(stream, |http::Request { body, .. }| {
        let Some(method) = body["method"].as_str() else { return (200, "pong".into()) };
        let (key, value) = match call(&mut phone.state(), method, &body["params"]) {
            Ok(result) => ("result", result),
            Err(why) => ("error", json!({ "code": -32002, "message": why })),
        };
        (200, json!({ "jsonrpc": "2.0", "id": body["id"], key: value }).to_string())
    })
}

pub fn call(state: &mut State, method: &str, parameters: &Value) -> Result<Value, String> {
    if let Some(answer) = state.ask(&json!({ "call": method, "params": parameters })) {
        return answer;
    }
    let first = |state: &State| {
        let found = select(state, &parameters[0]).into_iter().next();
        found.ok_or_else(|| format!("androidx.test.uiautomator.UiObjectNotFoundException: {}", parameters[0]))
    };
    let height = |at: usize| parameters[at].as_f64().unwrap_or(0.0) as u32;
    match method {
        "exist" | "waitForExists" => return Ok(first(state).is_ok().into()),
        "waitUntilGone" => return Ok(first(state).is_err().into()),
        "count" => return Ok(select(state, &parameters[0]).len().into()),
        "objInfo" => return Ok(first(state)?.1),
        "objInfoOfAllInstances" => {
            return Ok(select(state, &parameters[0]).into_iter().map(|found| found.1).collect());
        }
        "getText" => return Ok(first(state)?.1["text"].take()),
        "scrollTo" => return Ok((!select(state, &parameters[1]).is_empty()).into()),
        "dumpWindowHierarchy" => return Ok(hierarchy(state).into()),
        "deviceInfo" => {
            return Ok(json!({
                "currentPackageName": state.foreground(), "displayWidth": WIDTH, "displayHeight": HEIGHT, "displayRotation": 0,
                "naturalOrientation": true, "screenOn": state.flags.contains("screen"), "sdkInt": super::API_LEVEL, "productName": "simulator",
            }));
        }
        _ if method.starts_with("scroll") || method.starts_with("fling") => return Ok(false.into()),
        "setText" | "clearTextField" => {
            state.set_text(first(state)?.0, parameters[1].as_str().unwrap_or_default())
        }
        "click" => state
            .touch(height(1), if parameters[2].as_u64() >= Some(LONG_PRESS) { LONG_CLICK } else { CLICK }),
        "swipe" | "drag" => state.touch((height(1) / 2).saturating_add(height(3) / 2), SWIPE),
        "pressKey" => state.press(parameters[0].as_str().unwrap_or_default()),
        "pressKeyCode" => state.press(&parameters[0].to_string()),
        "wakeUp" | "sleep" => state.switch("screen", method == "wakeUp"),
        "openNotification" | "openQuickSettings" | "setOrientation" | "freezeRotation" | "waitForIdle" => {}
        _ => return Err(format!("a simulated device has no method {method}")),
    }
    Ok(true.into())
}

/// The widgets that fit a selector, each with its place in the screen and its description.
fn select(state: &State, selector: &Value) -> Vec<(usize, Value)> {
    let mut found: Vec<_> = state.views().iter().map(|view| (view.index, describe(state, view))).collect();
    // The simulated widgets have no hierarchy, so only the last selector of a chain is matched.
    let selector =
        selector["childOrSiblingSelector"].as_array().and_then(|chain| chain.last()).unwrap_or(selector);
    for (key, wanted) in selector.as_object().into_iter().flatten() {
        let ending = ["Contains", "Matches", "StartsWith"]
            .into_iter()
            .find(|ending| key.ends_with(ending))
            .unwrap_or_default();
        let field = match &key[..key.len() - ending.len()] {
            "mask" | "childOrSibling" | "childOrSiblingSelector" | "instance" | "index" => continue,
            "resourceId" => "resourceName",
            "description" => "contentDescription",
            field => field,
        };
        let part = wanted.as_str().unwrap_or_default();
        // Java's `Pattern.quote` wraps text in `\Q` and `\E`.
        let pattern =
            (ending == "Matches").then(|| Regex::new(&format!("^(?s:{})$", unquoted(part))).ok()).flatten();
        found.retain(|(_, info)| match (ending, info[field].as_str()) {
            ("", _) => info[field] == *wanted,
            ("Contains", Some(text)) => text.contains(part),
            ("StartsWith", Some(text)) => text.starts_with(part),
            (_, text) => text.zip(pattern.as_ref()).is_some_and(|(text, pattern)| pattern.is_match(text)),
        });
    }
    match selector["instance"].as_u64().or(selector["index"].as_u64()) {
        Some(place) => found.into_iter().skip(place as usize).take(1).collect(),
        None => found,
    }
}

/// A Java pattern without the forms that the regex crate lacks: quoted spans, and escapes of any character.
fn unquoted(pattern: &str) -> String {
    let (mut plain, mut letters, mut is_quoted) = (String::new(), pattern.chars().peekable(), false);
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|&next| letter == '\\' && (!is_quoted || next == 'E'));
        match escaped {
            Some(edge @ ('Q' | 'E')) => is_quoted = edge == 'Q',
            Some(class) if class.is_ascii_alphanumeric() => plain.extend(['\\', class]),
            Some(literal) => plain += &regex::escape(&literal.to_string()),
            None if is_quoted => plain += &regex::escape(&letter.to_string()),
            None => plain.push(letter),
        }
    }
    plain
}

fn resource_name(state: &State, id: &str) -> String {
    if id.is_empty() || id.contains(':') { id.into() } else { format!("{}:id/{id}", state.foreground()) }
}

fn describe(state: &State, View { widget, text, top, bottom, .. }: &View) -> Value {
    let package = state.foreground();
    let id = resource_name(state, &widget.id);
    let class = if widget.class.is_empty() { "android.view.View" } else { &widget.class };
    let bounds = json!({ "left": 0, "top": top, "right": WIDTH, "bottom": bottom });
    json!({
        "resourceName": id, "text": text, "contentDescription": widget.description, "className": class, "packageName": package,
        "bounds": bounds, "visibleBounds": bounds, "childCount": 0, "enabled": true, "focusable": true,
        "clickable": !widget.click.is_empty(), "longClickable": !widget.long_click.is_empty(), "scrollable": !widget.swipe.is_empty(),
        "checkable": false, "checked": false, "focused": false, "selected": false,
    })
}

fn hierarchy(state: &State) -> String {
    let node = |index: usize, view: &View| {
        let info = describe(state, view);
        let text = |field: &str| info[field].as_str().unwrap_or_default();
        html! {
            node index=(index) text=(view.text) resource-id=(text("resourceName")) class=(text("className"))
                package=(text("packageName")) content-desc=(text("contentDescription")) enabled="true"
                clickable=(info["clickable"].to_string()) long-clickable=(info["longClickable"].to_string())
                scrollable=(info["scrollable"].to_string())
                bounds={ "[0," (view.top) "][" (WIDTH) "," (view.bottom) "]" } {}
        }
    };
    // The rows before a widget's position are filled with blank ones of its class.
    let rows = |views: &[&View]| {
        let (mut rows, mut count) = (String::new(), 0);
        for view in views.iter().sorted_by_key(|view| view.widget.position) {
            let blank = html! { node class=(view.widget.class) bounds="[0,0][0,0]" {} }.into_string();
            let position = usize::from(view.widget.position).max(count);
            rows += &(blank.repeat(position - count) + &node(position, view).into_string());
            count = position + 1;
        }
        PreEscaped(rows)
    };
    let (views, whole) = (state.views(), format!("[0,0][{WIDTH},{HEIGHT}]"));
    let groups = views.iter().into_group_map_by(|view| &view.widget.within);
    let tree = html! {
        hierarchy rotation="0" {
            node class="android.widget.FrameLayout" package=(state.foreground()) bounds=(whole) {
                @for (within, views) in groups.into_iter().sorted_by_key(|group| group.0) {
                    @if within.is_empty() {
                        @for (index, view) in views.iter().enumerate() { (node(index, view)) }
                    } @else if within.contains('.') && !within.contains(':') {
                        node class=(within) bounds=(whole) { (rows(&views)) }
                    } @else {
                        node class="android.view.ViewGroup" resource-id=(resource_name(state, within)) bounds=(whole) { (rows(&views)) }
                    }
                }
            }
        }
    };
    format!("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\n{}", tree.into_string())
}
