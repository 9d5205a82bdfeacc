//! `efface mcp`: the tools, served over standard input and output in both eras of the protocol.

mod arguments;
mod asking;
mod consenting;
mod dialects;
mod erasing;
mod idle;
mod paging;
mod reply;
mod server;
mod states;
mod tool;
mod tools;
mod transport;
mod workplace;

use std::sync::Arc;
use std::time::Duration;

use rmcp::service::ServerInitializeError as Opening;

pub use self::dialects::Dialect;
use self::server::Server;
pub use self::workplace::Options;
use self::workplace::Workplace;
use crate::model::error::{Code, Error, Result};

/// How long a call that is still running may take once the client has gone.
const GRACE: Duration = Duration::from_secs(10);

/// Serves until the client closes standard input.
pub fn serve(options: &Options<'_>) -> Result<()> {
    let tools = match options.plugin.is_some_and(crate::ops::setup::has_server) {
        true => tools::NONE,
        false => options.dialect.map_or(tools::OWN, Dialect::tools),
    };
    let workplace = Arc::new(Workplace::new(options)?);
    let server = Server::new(tools, Arc::clone(&workplace))?;
    idle::start(workplace);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Error::internal)?;
    let mut has_opened = false;
    let served = runtime.block_on(async {
        let opened = rmcp::serve_server(server, transport::Stdio::open()).await;
        has_opened = opened.is_ok();
        match opened {
            Ok(service) => service.waiting().await.map(drop).map_err(Error::internal),
            // A client may probe with `server/discover` and leave, or leave before the first reply.
            Err(Opening::ConnectionClosed(_) | Opening::TransportError { .. }) => Ok(()),
            // The cause quotes the client's message.
            Err(_) => Err(Error::new(
                Code::BadInput,
                "the client did not open an MCP session",
                "An agent runs this command. `efface setup` registers it.",
            )),
        }
    });
    // The read of standard input never ends by itself. Without a session, no call can be running.
    runtime.shutdown_timeout(if has_opened { GRACE } else { Duration::ZERO });
    served
}
