//! Every call that is particular to Linux and macOS.

mod files;
mod process;
mod sharing;
mod signals;
mod terminal;

pub use files::*;
pub use process::*;
pub use sharing::*;
pub use signals::*;
pub use terminal::*;

pub fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

pub fn local_zone() -> jiff::tz::TimeZone {
    jiff::tz::TimeZone::system()
}
