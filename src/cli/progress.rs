//! A progress bar on stderr, drawn only on a terminal.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::library::{Progress, Stage};

#[derive(Default)]
pub struct Bar(RefCell<Option<(Stage, ProgressBar)>>);

impl Bar {
    pub fn show(&self, Progress { stage, done, total }: Progress) -> bool {
        let mut current = self.0.borrow_mut();
        current.take_if(|(shown, _)| *shown != stage);
        let (_, bar) = current.get_or_insert_with(|| {
            let template = match stage {
                Stage::Reading => "{spinner} Reading notes",
                Stage::Downloading => {
                    "Downloading the model {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left"
                }
                Stage::Embedding => "Embedding {wide_bar} {human_pos} of {human_len} notes and files, {eta} left",
                Stage::DownloadingDeep => {
                    "Search works. Downloading the deep model {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left"
                }
                Stage::EmbeddingDeep => {
                    "Search works. The deep model reads {wide_bar} {human_pos} of {human_len} passages, {eta} left"
                }
                Stage::Changing => "Changing {wide_bar} {human_pos} of {human_len} notes",
                Stage::Exporting => "Exporting {wide_bar} {human_pos} of {human_len} notes, {eta} left",
            };
            let style = ProgressStyle::with_template(template).expect("a valid template");
            let bar =
                ProgressBar::new(total).with_style(style).with_position(done).with_finish(ProgressFinish::AndClear);
            // Work done by an earlier run says nothing about the speed of this one.
            bar.reset_eta();
            bar.enable_steady_tick(Duration::from_millis(200));
            (stage, bar)
        });
        bar.set_length(total);
        bar.set_position(done);
        true
    }
}
