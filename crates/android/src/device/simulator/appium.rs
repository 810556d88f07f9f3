//! The WebDriver server that Appium's UiAutomator2 driver runs on a device. Each request becomes calls of
//! [`uiautomator`], so both drivers see one screen.

use std::{io, net::TcpStream, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, Value, json};

use super::{
    API_LEVEL, MANUFACTURER,
    http::{self, Request},
    phone::Phone,
    screen::{HEIGHT, WIDTH},
    uiautomator,
};

pub const PORT: &str = "6790";

/// The runner that starts the server.
pub const INSTRUMENTATION: &str =
    "io.appium.uiautomator2.server.test/androidx.test.runner.AndroidJUnitRunner";

/// The key under which WebDriver gives an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// One of WebDriver's error codes, and a message.
type Failure = (&'static str, String);

pub fn serve(stream: &TcpStream, phone: &Phone) -> io::Result<()> {
    http::serve(stream, |request| {
        let (status, value) = match answer(phone, &request) {
            Ok(value) => (200, value),
            Err((error, message)) => (404, json!({ "error": error, "message": message, "stacktrace": "" })),
        };
        (status, json!({ "sessionId": "simulated", "value": value }).to_string())
    })
}

fn answer(phone: &Phone, Request { method, path, body }: &Request) -> Result<Value, Failure> {
    let call = |name: &str, parameters: Value| {
        uiautomator::call(&mut phone.state(), name, &parameters)
            .map_err(|why| ("stale element reference", why))
    };
    let element = |id: &str| {
        let selector = id.parse().ok().and_then(|id: usize| phone.state().elements.get(id).cloned());
        selector.ok_or(("no such element", format!("there is no element {id}")))
    };
    let info = |id: &str| call("objInfo", json!([element(id)?]));
    let middle = |id: &str| {
        let bounds = info(id)?["bounds"].take();
        let between = |one: &str, other: &str| {
            (bounds[one].as_u64().unwrap_or(0) + bounds[other].as_u64().unwrap_or(0)) / 2
        };
        Ok::<_, Failure>((between("left", "right"), between("top", "bottom")))
    };
    let origin = || middle(body["origin"][ELEMENT].as_str().unwrap_or_default());
    let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let rest = match (method.as_str(), &parts[..]) {
        (_, ["status"]) => {
            return Ok(
                json!({ "ready": true, "message": "UiAutomator2 Server is ready to accept commands" }),
            );
        }
        (_, ["sessions"]) => return Ok(json!([])),
        ("POST", ["session"]) => {
            return Ok(json!({ "sessionId": "simulated", "capabilities": body["capabilities"] }));
        }
        (_, ["session", _, rest @ ..]) => rest,
        _ => &parts[..],
    };
    Ok(match rest {
        [] | ["appium", "settings"] => json!({}),
        ["appium", "device", "pixel_ratio"] => json!(2.625),
        ["appium", "device", "system_bars"] => json!({ "statusBar": 0 }),
        ["appium", "device", "info"] => json!({
            "apiVersion": API_LEVEL.to_string(), "platformVersion": "14", "manufacturer": MANUFACTURER, "model": "Simulator",
            "realDisplaySize": format!("{WIDTH}x{HEIGHT}"), "displayDensity": 420,
        }),
        ["window", .., "size" | "rect"] => json!({ "x": 0, "y": 0, "width": WIDTH, "height": HEIGHT }),
        ["source"] => call("dumpWindowHierarchy", json!([]))?,
        ["back"] => call("pressKey", json!(["back"]))?,
        ["appium", "device", "press_keycode"] => call("pressKeyCode", json!([body["keycode"]]))?,
        [.., finder @ ("element" | "elements")] if method == "POST" => {
            let selector = selector(body)?;
            let count = call("count", json!([selector]))?.as_u64().unwrap_or(0);
            let mut found = (0..count).map(|instance| {
                let (mut selector, elements) = (selector.clone(), &mut phone.state().elements);
                selector.entry("instance").or_insert(instance.into());
                elements.push(selector.into());
                let id = (elements.len() - 1).to_string();
                json!({ ELEMENT: id, "ELEMENT": id })
            });
            match *finder {
                "elements" => found.collect(),
                _ => found
                    .next()
                    .ok_or(("no such element", format!("nothing matches {}", body["selector"])))?,
            }
        }
        ["element", id, "click"] => middle(id).and_then(|(x, y)| call("click", json!([x, y])))?,
        ["element", id, "clear"] => call("clearTextField", json!([element(id)?]))?,
        ["element", id, "value"] => call("setText", json!([element(id)?, body["text"]]))?,
        ["element", id, "displayed"] | ["element", id, "attribute", "displayed"] => {
            info(id).map(|_| true.into())?
        }
        ["element", id, field @ ("text" | "enabled" | "selected")] | ["element", id, "attribute", field] => {
            info(id)?[field].take()
        }
        ["appium", "gestures", "long_click"] => {
            origin().and_then(|(x, y)| call("click", json!([x, y, 1000])))?
        }
        ["appium", "gestures", "swipe"] => {
            origin().and_then(|(x, y)| call("swipe", json!([x, y, x, y, 10])))?
        }
        _ => return Err(("unknown command", format!("a simulated device has no {method} {path}"))),
    })
}

/// The selector that a search stands for. Of a `UiScrollable`, only the widget that it scrolls to counts.
fn selector(search: &Value) -> Result<Map<String, Value>, Failure> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)new UiSelector\(\)|\.(\w+)\((?:"((?:\\"|.)*?)"|(\w+))\)"#).expect("a valid pattern")
    });
    let text = search["selector"].as_str().unwrap_or_default();
    let one = |key: &str, value: &str| Ok(Map::from_iter([(key.into(), value.into())]));
    match search["strategy"].as_str().unwrap_or_default() {
        "id" => one("resourceIdMatches", &format!("(.*:id/)?{}", regex::escape(text))),
        "accessibility id" => one("description", text),
        "class name" => one("className", text),
        "-android uiautomator" => Ok(CALL.captures_iter(text).fold(Map::new(), |mut selector, call| {
            let Some(key) = call.get(1) else { return Map::new() };
            let quoted = call.get(2).map(|text| text.as_str().replace("\\\"", "\"").into());
            selector
                .insert(key.as_str().into(), quoted.unwrap_or_else(|| call[3].parse().unwrap_or_default()));
            selector
        })),
        other => Err(("invalid selector", format!("a simulated device cannot search by {other}"))),
    }
}
