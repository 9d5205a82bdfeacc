//! Standard input and output, with each line measured before the protocol's parser sees it.

use std::io;

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::{AsyncRwTransport, DEFAULT_MAX_LINE_LENGTH};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::model::error::Error;
use crate::model::limit;

const PIPE_BYTES: usize = 64 << 10;
const MOST_ID_BYTES: usize = 1024;

pub struct Stdio {
    protocol: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    refused: mpsc::Receiver<Refused>,
    /// A refusal on its way out. It is kept here because `receive` may be dropped at any await.
    sending: Option<JoinHandle<io::Result<()>>>,
}

/// A line that is over a limit.
struct Refused {
    id: RequestId,
    /// Otherwise it answers a dialog.
    is_request: bool,
    error: ErrorData,
}

impl Stdio {
    /// Call inside the runtime.
    pub fn open() -> Self {
        let ((admitted, input), (refusals, refused)) =
            (tokio::io::duplex(PIPE_BYTES), mpsc::channel(1));
        tokio::spawn(screen(admitted, refusals));
        let protocol = AsyncRwTransport::new(input, tokio::io::stdout());
        Self { protocol, refused, sending: None }
    }
}

/// Its end, for whatever cause, is the end of the protocol's input.
async fn screen(mut admitted: DuplexStream, refusals: mpsc::Sender<Refused>) -> io::Result<()> {
    let most = DEFAULT_MAX_LINE_LENGTH;
    let (mut input, mut is_too_long) = (BufReader::new(tokio::io::stdin()), false);
    loop {
        let mut line = Vec::new();
        if (&mut input).take(most as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        // The protocol's reader refuses such a line by itself, and keeps none of it.
        is_too_long |= line.len() > most;
        match limit::check_request(&line).err().filter(|_| !is_too_long) {
            None => admitted.write_all(&line).await?,
            Some(error) => {
                if let Some(refused) = Refused::of(&line, &error) {
                    refusals.send(refused).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
                }
            }
        }
        is_too_long &= !line.ends_with(b"\n");
    }
}

impl Refused {
    /// `None` for a notification, and for what is not JSON: neither is ever answered.
    fn of(line: &[u8], error: &Error) -> Option<Self> {
        /// The other fields are skipped, at any depth and without being built.
        #[derive(Deserialize)]
        struct Head<'a> {
            #[serde(borrow)]
            id: &'a RawValue,
            method: Option<IgnoredAny>,
        }
        let Head { id, method } = serde_json::from_slice(line).ok()?;
        let id = Some(id.get()).filter(|id| id.len() <= MOST_ID_BYTES)?;
        let message = format!("{}. {}", error.message, error.hint);
        Some(Self {
            id: serde_json::from_str(id).ok()?,
            is_request: method.is_some(),
            error: ErrorData::invalid_request(message, Some(json!({"code": error.code}))),
        })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.protocol.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(sending) = &mut self.sending {
                // A client that has gone shows as the end of the input.
                let _ = sending.await;
                self.sending = None;
            }
            let Refused { id, is_request, error } = tokio::select! {
                biased;
                Some(refused) = self.refused.recv() => refused,
                message = self.protocol.receive() => return message,
            };
            if !is_request {
                return Some(ClientJsonRpcMessage::error(error, Some(id)));
            }
            let refusal = ServerJsonRpcMessage::error(error, Some(id));
            self.sending = Some(tokio::spawn(self.protocol.send(refusal)));
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.protocol.close().await
    }
}
