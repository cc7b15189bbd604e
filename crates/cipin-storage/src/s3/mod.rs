//! S3, and the stores that speak its protocol. `object_store` signs, pages and retries.
//!
//! A store has no folders. Here a folder is the start of some keys, so an empty one does not exist.

mod lease;
mod read;
mod write;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::{Component, Path};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Setting};
use object_store::path::Path as Key;
use object_store::{ClientConfigKey, ObjectMeta, ObjectStore, ObjectStoreExt};
use tokio::runtime::Runtime;

use crate::clients::Clients;
use crate::file_system::{CreatedFile, FileSystem, Lock, OpenFile, Status};
use crate::{Entry, Kind, Stamp};

static CLIENTS: Clients<S3> = Clients::new();

/// The most that S3 copies in one request.
const LARGEST_COPY: u64 = 5 << 30;

const COPIES_AT_ONCE: usize = 16;

/// A bucket.
#[derive(Clone)]
pub(crate) struct S3 {
    store: Arc<dyn ObjectStore>,
    runtime: Arc<Runtime>,
}

impl S3 {
    pub fn connect(server: &str) -> io::Result<Self> {
        CLIENTS.get_or_connect(server, || {
            // This fails only if the program has already chosen a provider, and then that one serves.
            #[allow(
                deprecated,
                reason = "it lacks post-quantum key exchange, which S3 does not ask for"
            )]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let store = settings()?.with_url(server).build().map_err(error)?;
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .worker_threads(2)
                .enable_all()
                .build()?;
            Ok(Self {
                store: Arc::new(store),
                runtime: runtime.into(),
            })
        })
    }

    fn wait<T>(&self, request: impl Future<Output = object_store::Result<T>>) -> io::Result<T> {
        self.runtime.block_on(request).map_err(error)
    }

    /// The object of this key. Some tools mark a folder with an empty object, which does not count.
    fn object(&self, key: &Key) -> io::Result<Option<ObjectMeta>> {
        if key.is_root() {
            return Ok(None);
        }
        match self.wait(self.store.head(key)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Ok(object) if object.size == 0 && self.is_folder(key)? => Ok(None),
            found => found.map(Some),
        }
    }

    fn is_folder(&self, key: &Key) -> io::Result<bool> {
        let first = self.wait(async { self.store.list(Some(key)).try_next().await })?;
        Ok(first.is_some() || key.is_root())
    }

    async fn copy(&self, object: &ObjectMeta, target: Key) -> object_store::Result<()> {
        if object.size <= LARGEST_COPY {
            return self.store.copy(&object.location, &target).await;
        }
        write::upload(
            self.store.get(&object.location).await?.into_stream(),
            self.store.clone(),
            target,
        )
        .await
    }

    fn under(&self, folder: &Key) -> io::Result<Vec<ObjectMeta>> {
        self.wait(self.store.list(Some(folder)).try_collect())
    }

    fn delete(&self, objects: Vec<ObjectMeta>) -> io::Result<()> {
        let keys = futures::stream::iter(objects).map(|object| Ok(object.location));
        self.wait(
            self.store
                .delete_stream(keys.boxed())
                .try_for_each(async |_| Ok(())),
        )
    }
}

/// The `AWS_*` variables, read as AWS's own tools read them where the library does not.
fn settings() -> io::Result<AmazonS3Builder> {
    let mut settings = AmazonS3Builder::from_env();
    let is_set = |name| std::env::var(name).is_ok_and(|value| value.eq_ignore_ascii_case("true"));
    let has_keys = settings.get_config_value(&Setting::AccessKeyId).is_some();
    let has_role = [
        Setting::WebIdentityTokenFile,
        Setting::ContainerCredentialsRelativeUri,
        Setting::ContainerCredentialsFullUri,
    ]
    .iter()
    .any(|setting| settings.get_config_value(setting).is_some());
    if !has_keys
        && !has_role
        && !is_set("AWS_SKIP_SIGNATURE")
        && is_set("AWS_EC2_METADATA_DISABLED")
    {
        return Err(io::Error::other(
            "S3 needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        ));
    }
    let endpoints = [Setting::S3Endpoint, Setting::Endpoint];
    let endpoint = endpoints
        .iter()
        .find_map(|setting| settings.get_config_value(setting));
    if endpoint.is_some_and(|endpoint| endpoint.starts_with("http://")) {
        settings = settings.with_allow_http(true);
    }
    // The library allows a request half a minute, in which a slow line cannot send a part of a file.
    if std::env::var_os("AWS_TIMEOUT").is_none() {
        settings = settings.with_config(Setting::Client(ClientConfigKey::Timeout), "5m");
    }
    Ok(settings)
}

fn key(path: &Path) -> io::Result<Key> {
    let names = path.components().filter(|part| *part != Component::RootDir);
    let names: Vec<_> = names
        .map(|name| name.as_os_str().to_string_lossy())
        .collect();
    Key::parse(names.join("/")).map_err(io::Error::other)
}

/// A listing and a request for one object give times of different precision, so the tag tells the version.
fn stamp(object: &ObjectMeta) -> Stamp {
    let mut hasher = DefaultHasher::new();
    object
        .e_tag
        .as_deref()
        .map(|tag| tag.trim_matches('"'))
        .hash(&mut hasher);
    Stamp {
        size: object.size,
        written: hasher.finish(),
        inode: None,
    }
}

fn status(object: Option<&ObjectMeta>) -> Status {
    Status {
        kind: object.map_or(Kind::Folder, |object| Kind::File(object.size)),
        stamp: object.map(stamp).unwrap_or_default(),
        mode: 0o777,
    }
}

impl FileSystem for S3 {
    fn status(&self, path: &Path) -> io::Result<Status> {
        let key = key(path)?;
        match self.object(&key)? {
            None if !self.is_folder(&key)? => Err(not_found()),
            object => Ok(status(object.as_ref())),
        }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<Entry>> {
        let folder = key(path)?;
        let listing = self.wait(self.store.list_with_delimiter(Some(&folder)))?;
        let is_mark = |object: &ObjectMeta| {
            object.location == folder
                || object.size == 0
                    && listing
                        .common_prefixes
                        .binary_search(&object.location)
                        .is_ok()
        };
        let files = listing.objects.iter().filter(|object| !is_mark(object));
        let entries: Vec<_> = (listing.common_prefixes.iter().map(|key| (key, None)))
            .chain(files.map(|object| (&object.location, Some(object))))
            .map(|(key, object)| {
                Entry::new(
                    std::ffi::OsStr::new(key.filename().unwrap_or_default()).into(),
                    Ok(status(object)),
                )
            })
            .collect();
        if entries.is_empty() && self.object(&folder)?.is_some() {
            return Err(ErrorKind::NotADirectory.into());
        }
        Ok(entries)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        let object = self.wait(self.store.head(&key(path)?))?;
        Ok(Box::new(read::Download::new(self.clone(), object)))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn CreatedFile>> {
        Ok(Box::new(write::Upload::new(self.clone(), key(path)?)))
    }

    fn create_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, path: &Path, target: &Path) -> io::Result<()> {
        let (from, to) = (key(path)?, key(target)?);
        let objects = match self.object(&from)? {
            Some(object) => vec![object],
            None => self.under(&from)?,
        };
        if objects.is_empty() {
            return Err(not_found());
        }
        let copies = objects.iter().map(|object| {
            let within = object.location.prefix_match(&from).into_iter().flatten();
            self.copy(object, to.parts().chain(within).collect())
        });
        let copies = futures::stream::iter(copies).buffer_unordered(COPIES_AT_ONCE);
        self.wait(copies.try_collect::<()>())?;
        self.delete(objects)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        self.delete(self.under(&key(path)?)?)
    }

    fn set_mode(&self, _: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    fn lock_folder(&self, path: &Path) -> io::Result<Option<Lock>> {
        Ok(lease::take(self, &key(path)?)?.map(|lease| Box::new(lease) as Lock))
    }
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "no such file or folder")
}

fn error(error: object_store::Error) -> io::Error {
    use object_store::Error::*;
    let message = without_credentials(&error.to_string());
    match error {
        _ if message.contains("NoSuchBucket") => io::Error::other("there is no such bucket"),
        NotFound { .. } => not_found(),
        AlreadyExists { .. } => ErrorKind::AlreadyExists.into(),
        Precondition { .. } => io::Error::other("it changed while it was being read"),
        PermissionDenied { .. } | Unauthenticated { .. } => {
            let why = format!(
                "S3 refused it: check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and the bucket's policy ({message})"
            );
            io::Error::new(ErrorKind::PermissionDenied, why)
        }
        _ => io::Error::other(message),
    }
}

/// S3's answer to a refused request repeats the request, with its key and token. Only its code and message are kept.
fn without_credentials(message: &str) -> String {
    let (before, answer) = message.split_at(message.find('<').unwrap_or(message.len()));
    let element = |name: &str| {
        Some(
            answer
                .split_once(&format!("<{name}>"))?
                .1
                .split_once('<')?
                .0,
        )
    };
    let kept: Vec<_> = ["Code", "Message"]
        .into_iter()
        .filter_map(element)
        .collect();
    format!("{before}{}", kept.join(": "))
}

#[test]
fn an_error_does_not_repeat_the_request() {
    let answer = "403: <?xml?><Error><Code>ExpiredToken</Code><Message>Too old.</Message><Token-0>secret</Token-0></Error>";
    assert_eq!(without_credentials(answer), "403: ExpiredToken: Too old.");
}
