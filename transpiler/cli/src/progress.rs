//! Shows that long work is under way: a spinner on a terminal, and one plain line elsewhere.

use crate::messages;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::time::Duration;

pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// For work that is known to take several seconds.
    pub fn long(work: &str) -> Progress {
        if !std::io::stderr().is_terminal() {
            messages::note(&format!("{work}\n"));
        }
        Progress::brief(work)
    }

    /// For work that a log has no need to mention.
    pub fn brief(work: &str) -> Progress {
        let style = ProgressStyle::with_template("{spinner} {prefix} [{elapsed}] {wide_msg}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.expect("the template is valid"))
            .with_prefix(work.to_owned());
        spinner.enable_steady_tick(Duration::from_millis(100));
        Progress(spinner)
    }

    pub fn detail(&self, text: String) {
        self.0.set_message(text);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
