//! A session as lines, from the database or from the files of versions before 1.2.
//!
//! The member `opencode` tells a line's kind. A `session` comes first, with its `directory`. Each
//! `message` has an `id`, its `info` and its `parts`. Both name the `session` and its `parent`.

use std::io;
use std::path::Path;

use crate::agents::transcripts::Queries;
use crate::os::folders::Folder;
use crate::text::json::{Object, Value};

pub const KIND: &str = "opencode";

const SESSION: &str = "
    SELECT json_object('opencode', 'session', 'session', id, 'parent', parent_id, 'directory', directory)
    FROM session WHERE id = ?1";

/// A message that was undone is left only in the log of events, and is read from there.
///
/// Most of a session is the output of tools, so of a call it takes only what makes an action or
/// leads to other copies, and the `metadata` in which a provider seals its reasoning.
macro_rules! messages {
    ($log:literal) => {
        concat!("
    WITH log AS NOT MATERIALIZED (", $log, "),
    undone AS MATERIALIZED (
        SELECT data ->> '$.info.id' AS id, data -> 'info' AS info, max(place) FROM log
        WHERE type GLOB 'message.updated.*' AND json_valid(data)
        GROUP BY 1 HAVING id NOT IN (SELECT id FROM message WHERE session_id = ?1)),
    undone_part AS MATERIALIZED (
        SELECT data ->> '$.part.id' AS id, undone.id AS message_id, data -> 'part' AS part, max(place)
        FROM log JOIN undone ON undone.id = iif(json_valid(data), data ->> '$.part.messageID', NULL)
        WHERE EXISTS (SELECT 1 FROM undone) AND type GLOB 'message.part.updated.*' GROUP BY 1),
    m AS (SELECT id, time_created, data FROM message WHERE session_id = ?1
          UNION ALL SELECT id, info ->> '$.time.created', info FROM undone)
    SELECT CASE WHEN NOT json_valid(m.data) THEN 'null' ELSE json_object(
        'opencode', 'message', 'session', s.id, 'parent', s.parent_id, 'id', m.id,
        'info', json_object('role', m.data -> 'role', 'time', m.data -> 'time',
                            'summary', json(iif(json_type(m.data, '$.summary') = 'true', 'true', 'false'))),
        'parts', json('[' || coalesce((
            SELECT group_concat(CASE
                WHEN NOT json_valid(p.data) THEN '{}'
                WHEN p.data ->> 'type' IN ('text', 'compaction') OR p.data ->> 'tool' LIKE 'efface%' THEN p.data
                ELSE json_object('type', p.data -> 'type', 'tool', p.data -> 'tool',
                                 'metadata', p.data -> 'metadata',
                                 'callID', p.data -> 'callID',
                                 'state', json_object(
                                     'status', p.data -> '$.state.status', 'error', p.data -> '$.state.error',
                                     'input', json_object('command', p.data -> '$.state.input.command',
                                                          'filePath', p.data -> '$.state.input.filePath',
                                                          'patchText', p.data -> '$.state.input.patchText'),
                                     'metadata', json_object('exit', p.data -> '$.state.metadata.exit'),
                                     'output', iif(p.data ->> '$.state.metadata.exit', p.data -> '$.state.output', NULL)),
                                 'outputPath', p.data -> '$.state.metadata.outputPath',
                                 'sessionId', p.data -> '$.state.metadata.sessionId')
            END, ',' ORDER BY p.id)
            FROM (SELECT id, data FROM part WHERE message_id = m.id
                  UNION ALL SELECT id, part FROM undone_part WHERE message_id = m.id) p), '') || ']')) END
    FROM session s, m WHERE s.id = ?1
    ORDER BY m.time_created, m.id")
    };
}

/// A table for a coming format, which has been seen only empty.
const UNREAD: &str = "
    SELECT json_object('opencode', 'unread') FROM session_message WHERE session_id = ?1 LIMIT 1";

pub const QUERIES: Queries = Queries {
    sessions: "SELECT id FROM session ORDER BY time_created, id",
    header: SESSION,
    lines: &[
        messages!("SELECT rowid AS place, type, data FROM event WHERE aggregate_id = ?1"),
        messages!("SELECT 0 AS place, '' AS type, '{}' AS data WHERE false"),
    ],
    optional_lines: UNREAD,
    revision: "SELECT coalesce(max(time_updated), 0) + count(*) FROM message WHERE session_id = ?1",
};

/// `storage/session/PROJECT/SESSION.json`
pub fn is_session_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_in_place = path.ancestors().nth(2).is_some_and(|top| top.ends_with("storage/session"));
    is_in_place && name.starts_with("ses_") && name.ends_with(".json")
}

/// Its messages are `storage/message/SESSION/*.json`, and their parts `storage/part/MESSAGE/*.json`.
pub fn from_files(path: &Path, text: &str) -> Option<String> {
    let (session, storage) =
        (Object::parse(text.trim())?, Folder::grant(path.ancestors().nth(3)?).ok()?);
    let raw = |object: &Object, name| object.get(name).map_or("null", Value::raw).to_owned();
    let owners =
        format!(r#""session":{},"parent":{}"#, raw(&session, "id"), raw(&session, "parentID"));
    let directory = raw(&session, "directory");
    let mut lines = format!("{{\"{KIND}\":\"session\",{owners},\"directory\":{directory}}}\n");
    for info in documents(&storage, &format!("message/{}", session.string("id")?)).ok()? {
        let Some((message, id)) =
            Object::parse(&info).and_then(|m| m.string("id").map(|id| (m, id)))
        else {
            lines += "null\n";
            continue;
        };
        let parts = documents(&storage, &format!("part/{id}")).ok()?.join(",");
        let id = raw(&message, "id");
        lines += &format!(
            "{{\"{KIND}\":\"message\",{owners},\"id\":{id},\"info\":{info},\"parts\":[{parts}]}}\n"
        );
    }
    Some(lines)
}

/// A folder's objects in the order of their ids, each on one line. A damaged one is empty.
fn documents(storage: &Folder, folder: &str) -> io::Result<Vec<String>> {
    let entries = match storage.dir.read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let paths = entries.map(|entry| Ok(Path::new(folder).join(entry?.file_name())));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "json"));
    paths.sort();
    let read = |path: &Path| {
        let text = io::read_to_string(storage.read(path)?)?;
        let line = text.trim_start_matches('\u{feff}').trim().replace(['\n', '\r'], " ");
        Ok(if Object::parse(&line).is_some() { line } else { "{}".to_owned() })
    };
    paths.iter().map(|path| read(path)).collect()
}
