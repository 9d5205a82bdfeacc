//! What the tests that look for faults share.

use rusqlite::Connection;
use serde_json::Value;

use super::World;

/// Runs on a copy of the store on a disk with `$ROOM` kilobytes free, and copies the result back.
pub const SMALL_DISK: &str = r#"
    disk=$TMPDIR/disk
    mkdir "$disk"
    mount -t tmpfs -o size=2m tmpfs "$disk"
    cp -a "$EFFACE_HOME" "$disk/store"
    cat /dev/zero >"$disk/filler" 2>/dev/null || truncate -s "-${ROOM}K" "$disk/filler"
    EFFACE_HOME=$disk/store "$@" && status=0 || status=$?
    cp -a "$disk/store/." "$EFFACE_HOME"
    exit "$status"
"#;

/// A number from the tester's environment.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

impl World {
    /// All that the store holds, from one run.
    #[track_caller]
    pub fn export(&self) -> Vec<Value> {
        let output = self.run(&["export"]).exits(0);
        output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Runs SQLite's and FTS5's own checks. That empties the WAL, so scan the bytes first.
    #[track_caller]
    pub fn assert_intact(&self) {
        let db = Connection::open(self.database()).unwrap();
        let verdict: String = db.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(verdict, "ok");
        for index in ["source_index", "record_index"] {
            db.execute(&format!("INSERT INTO {index} ({index}) VALUES ('integrity-check')"), [])
                .unwrap();
        }
    }
}
