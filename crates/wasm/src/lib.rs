//! The checker for a browser. The page's worker writes a request as JSON into the memory that `reserve` gives, and calls
//! `answer`. Progress and the answer go back as JSON through `send`.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "WebAssembly's imports and exports need it")]

mod requests;

use std::cell::RefCell;
use std::time::Duration;

use serde_json::{Value, json};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Milliseconds since the worker started.
    safe fn now() -> f64;
    /// Reads a message before it returns.
    safe fn send(start: *const u8, length: usize);
}

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn post(message: &Value) {
    let text = message.to_string();
    send(text.as_ptr(), text.len());
}

/// Makes room for a request of this many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    REQUEST.set(vec![0; length]);
    REQUEST.with_borrow_mut(|request| request.as_mut_ptr())
}

/// Answers the request that has been written.
#[unsafe(no_mangle)]
pub extern "C" fn answer() {
    aeting_csp::clock::install(|| Duration::from_secs_f64(now() / 1e3));
    let request = serde_json::from_slice(&REQUEST.take()).map_err(|error| error.to_string());
    post(&match request.and_then(requests::answer) {
        Ok(answer) => json!({ "answer": answer }),
        Err(error) => json!({ "error": error }),
    });
}
