//! The values in force, and where each came from.

use serde_json::{Map, Value, json};

use super::{Settings, file};
use crate::base::error::Result;
use crate::note::FolderPath;

/// A key, and the id of the flag that outranks it.
const FLAGS: [(&str, &str); 7] = [
    ("store", "store"),
    ("data_dir", "data_dir"),
    ("model_dir", "model_dir"),
    ("allow", "allow"),
    ("read_folders", "read_folder"),
    ("write_folders", "write_folder"),
    ("log_level", "log"),
];

impl Settings {
    /// `given` tells by a flag's id whether it came as a flag or as a variable.
    pub fn described(&self, given: &dyn Fn(&str) -> Option<&'static str>) -> Result<Value> {
        let values = self.values()?;
        let describe = |(key, is_in_file): (String, bool)| {
            let flag = FLAGS
                .iter()
                .find(|(own, _)| *own == key)
                .and_then(|(_, flag)| given(flag));
            let demo = given("demo").filter(|_| {
                self.demo
                    && ["store", "mail_store", "data_dir", "backup_dir"].contains(&key.as_str())
            });
            let origin = demo
                .or(flag)
                .unwrap_or(if is_in_file { "file" } else { "default" });
            let setting = json!({ "value": values[&key], "origin": origin });
            (key, setting)
        };
        let settings: Map<_, _> = self.file.read()?.keys().into_iter().map(describe).collect();
        Ok(
            json!({ "file": self.file.path.to_string_lossy(), "fileExists": self.file.path.exists(), "settings": settings }),
        )
    }

    fn values(&self) -> Result<Value> {
        let (index_settings, llm) = (self.file.index_settings()?, self.llm.as_ref());
        let paths =
            |paths: &[FolderPath]| paths.iter().map(FolderPath::to_string).collect::<Value>();
        Ok(json!({
            "version": file::FORMAT,
            "store": self.store.to_string_lossy(),
            "mail_store": self.mail_store.as_ref().map(|path| path.to_string_lossy()),
            "source": if self.through_app { "automation" } else { "store" },
            "data_dir": self.data_dir.to_string_lossy(),
            "backup_dir": self.backup_dir.to_string_lossy(),
            "model_dir": self.model_dir.as_ref().map(|path| path.to_string_lossy()),
            "allow": self.allow,
            "allow_loss": self.allow_loss,
            "read_folders": paths(&self.read_folders),
            "write_folders": paths(&self.write_folders),
            "save_folders": self.save_folders.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
            "exclude_folders": paths(&index_settings.exclude_folders),
            "model": index_settings.model().name,
            "languages": index_settings.languages,
            "device": if self.use_gpu { "auto" } else { "cpu" },
            "port": self.port,
            "model_idle_seconds": self.model_idle.as_secs(),
            "pdf_timeout_seconds": self.pdf_timeout.as_secs(),
            "app_timeout_seconds": self.app.timeout().as_secs(),
            "vector_memory_mb": self.vector_memory >> 20,
            "result_bytes": self.result_bytes,
            "list_limit": self.list_limit,
            "base64_mb": self.base64_bytes >> 20,
            "log_level": self.log_level,
            "llm_url": llm.map(|llm| llm.shown_url()),
            "llm_model": llm.map(|llm| &llm.model),
            "llm_key_variable": llm.map(|llm| &llm.key_variable),
            "llm_timeout_seconds": llm.map(|llm| llm.timeout.as_secs()),
        }))
    }
}
