//! The engine's settings. The build script shares this file, since both sides must agree on them.

use wasmtime::Config;

pub fn config() -> Config {
    let mut config = Config::new();
    // Fuel bounds the guest's work. A clock would also count the time that the owner thinks.
    config.consume_fuel(true);
    config.wasm_backtrace_max_frames(None);
    // By default each memory reserves 4 GB of addresses, which `ulimit -v` may not allow.
    config
        .memory_reservation(0)
        .memory_reservation_for_growth(64 << 20)
        .memory_guard_size(64 << 10);
    config
}
