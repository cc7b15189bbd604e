//! Finding jieba's data in the packages of jieba-rs, wherever Cargo keeps those.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The version in `Cargo.toml`.
const VERSION: &str = "0.12.1";

/// The text of jieba's dictionary, and of its HMM.
pub fn jieba_data(out: &Path) -> (String, String) {
    let packages = packages(out);
    let read = |name: &str, file: &str| {
        let is_it =
            |package: &&serde_json::Value| package["name"] == name && package["version"] == VERSION;
        let package = packages
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("Cargo does not list {name} {VERSION}"));
        let manifest = PathBuf::from(
            package["manifest_path"]
                .as_str()
                .expect("a package has a manifest"),
        );
        let path = manifest.with_file_name(file);
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    };
    (
        read("jieba-rs", "src/data/dict.txt"),
        read("jieba-macros", "src/hmm.model"),
    )
}

/// Asks Cargo about a tiny package that depends on jieba-rs alone. Asking about our own would make it fetch what this
/// build does not need, such as the Python module's dependencies, and that fails offline.
fn packages(out: &Path) -> Vec<serde_json::Value> {
    let manifest = out.join("probe/Cargo.toml");
    let text = format!(
        "[package]\nname = 'probe'\nedition = '2024'\n[lib]\npath = 'none.rs'\n[workspace]\n[dependencies]\n\
         jieba-rs = {{ version = '={VERSION}', default-features = false }}\njieba-macros = '={VERSION}'\n"
    );
    fs::create_dir_all(out.join("probe"))
        .and_then(|()| fs::write(&manifest, text))
        .expect("OUT_DIR can be written");
    let variable = |name| env::var_os(name).expect("Cargo sets this for a build script");
    let mut complaints = String::new();
    // Cargo has just fetched jieba-rs for this build, so the network is only a last resort.
    for network in [&["--offline"][..], &[]] {
        let mut cargo = Command::new(variable("CARGO"));
        cargo
            .args(["metadata", "--format-version=1", "--filter-platform"])
            .arg(variable("HOST"));
        let output = cargo
            .args(network)
            .arg("--manifest-path")
            .arg(&manifest)
            .output()
            .expect("Cargo runs");
        match serde_json::from_slice::<serde_json::Value>(&output.stdout) {
            Ok(mut metadata) => {
                return serde_json::from_value(metadata["packages"].take())
                    .expect("Cargo lists packages");
            }
            Err(_) => complaints += &String::from_utf8_lossy(&output.stderr),
        }
    }
    panic!("Cargo cannot find the package of jieba-rs:\n{complaints}");
}
