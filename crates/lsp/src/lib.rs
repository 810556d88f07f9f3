//! The CSPm language server, which `aeting-check --lsp` runs. The front end answers every question about names and
//! types; this crate keeps the editor's buffers, runs checks, and speaks the protocol.

mod checks;
mod names;
mod project;
mod protocol;
mod rename;
mod server;
mod workspace;

use std::io;

use aeting_csp::check::Options;
use lsp_server::Connection;

/// Serves one editor on standard input and output until it leaves. Checks are run with `options`.
pub fn serve(options: Options) -> io::Result<()> {
    let (connection, threads) = Connection::stdio();
    server::run(connection, options).map_err(io::Error::other)?;
    threads.join()
}
