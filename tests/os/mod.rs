//! What rests on the operating system.

mod private_run;
