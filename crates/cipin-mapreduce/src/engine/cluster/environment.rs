//! The variables that a worker takes over from the driver.

/// YARN may limit virtual memory. Allocators reserve gigabytes of it unless they are told not to.
pub(super) const ALLOCATORS: [&str; 2] = ["MALLOC_ARENA_MAX=1", "MIMALLOC_ARENA_RESERVE=32M"];

/// The driver's settings for HDFS.
pub(super) fn for_hdfs() -> Vec<(String, String)> {
    let configuration = std::env::var("HADOOP_CONF_DIR")
        .ok()
        .and_then(|folder| std::path::absolute(folder).ok());
    let variables = [
        (
            "HADOOP_CONF_DIR",
            configuration.and_then(|folder| folder.to_str().map(String::from)),
        ),
        // Without Kerberos, YARN runs tasks as a user of its own, who may not touch the submitter's files.
        ("HADOOP_USER_NAME", submitter()),
    ];
    variables
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), value?)))
        .collect()
}

/// The user's name on HDFS.
pub(super) fn submitter() -> Option<String> {
    std::env::var("HADOOP_USER_NAME").ok().or_else(login_name)
}

fn login_name() -> Option<String> {
    #[cfg(feature = "hdfs")]
    return whoami::username().ok();
    #[cfg(not(feature = "hdfs"))]
    None
}

/// The driver's settings and credentials for S3, without those that lead to a role that only this machine has.
pub(super) fn for_s3() -> Vec<(String, String)> {
    let travels = |name: &str| {
        name.starts_with("AWS_")
            && !["_FILE", "_CONTAINER_", "_ROLE_"]
                .iter()
                .any(|part| name.contains(part))
    };
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    variables.filter(|(name, _)| travels(name)).collect()
}
