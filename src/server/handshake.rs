//! What the editor and the server tell each other at the start.

use std::path::PathBuf;

use lsp_types::{Registration, RegistrationParams, Uri};
use serde_json::{Value, json};

use super::actions::FIX_ALL;
use super::positions::Encoding;
use super::uri::path_of;

pub struct Handshake {
    pub folders: Vec<PathBuf>,
    pub encoding: Encoding,
    /// Whether the editor can be asked to report changes on disk.
    pub can_watch: bool,
}

impl Handshake {
    /// Looks at single values, so that a capability which we do not use can never be at fault.
    pub fn read(params: &Value) -> Self {
        let items = |list: &'_ Value| list.as_array().cloned().unwrap_or_default();
        let mut uris: Vec<_> =
            items(&params["workspaceFolders"]).iter().map(|folder| folder["uri"].clone()).collect();
        if uris.is_empty() {
            uris.push(params["rootUri"].clone());
        }
        let folders = uris.iter().filter_map(|uri| path_of(&Uri::from(uri.as_str()?))).collect();

        let capabilities = &params["capabilities"];
        let encodings = items(&capabilities["general"]["positionEncodings"]);
        let preferred = encodings.iter().find(|name| *name == "utf-8" || *name == "utf-16");
        let prefers_utf_8 = preferred.is_some_and(|name| name == "utf-8");
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];
        Self {
            folders,
            encoding: if prefers_utf_8 { Encoding::Utf8 } else { Encoding::Utf16 },
            can_watch: watching["dynamicRegistration"] == true,
        }
    }

    pub fn reply(&self) -> Value {
        // After one lost change of a range, every fix would edit the wrong place.
        const WHOLE_TEXTS: u8 = 1;
        json!({
            "capabilities": {
                "positionEncoding": match self.encoding {
                    Encoding::Utf8 => "utf-8",
                    Encoding::Utf16 => "utf-16",
                },
                "textDocumentSync": {"openClose": true, "change": WHOLE_TEXTS, "save": true},
                "codeActionProvider": {"codeActionKinds": ["quickfix", FIX_ALL]},
                "hoverProvider": true,
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
            "serverInfo": {"name": "pathfix", "version": env!("CARGO_PKG_VERSION")},
        })
    }
}

/// A folder or a baseline may have any name, so no narrower pattern would do.
pub fn request_to_watch() -> RegistrationParams {
    let registration = Registration {
        id: "watch".to_owned(),
        method: "workspace/didChangeWatchedFiles".to_owned(),
        register_options: Some(json!({"watchers": [{"globPattern": "**/*"}]})),
    };
    RegistrationParams { registrations: vec![registration] }
}
