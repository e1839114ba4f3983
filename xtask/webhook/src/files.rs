//! Throwaway certificates, and folders that change as the kubelet changes a mounted one.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tempfile::TempDir;

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its key, in PEM.
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn new() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "test authority");
        Ok(Self(CertifiedIssuer::self_signed(params, KeyPair::generate()?)?))
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// For a server on 127.0.0.1, or for a client.
    pub fn issue(&self) -> Result<Identity> {
        let key = KeyPair::generate()?;
        let certificate =
            CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &self.0)?;
        Ok(Identity { certificate: certificate.pem(), key: key.serialize_pem() })
    }
}

impl Identity {
    /// Under the names that a Secret of type `kubernetes.io/tls` has.
    pub fn files(&self) -> [(&str, &str); 2] {
        [("tls.crt", &self.certificate), ("tls.key", &self.key)]
    }
}

/// Each file is a link through `..data`, itself a link to the folder of the current version.
pub struct Mount(TempDir);

impl Mount {
    pub fn new(files: &[(&str, &str)]) -> Result<Self> {
        let mount = Self(TempDir::new()?);
        mount.swap(files)?;
        Ok(mount)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    /// Replaces every file at once.
    pub fn swap(&self, files: &[(&str, &str)]) -> Result<()> {
        let version = tempfile::Builder::new().prefix("..version").tempdir_in(self.path())?.keep();
        for (name, contents) in files {
            fs::write(version.join(name), contents)?;
        }
        let before = fs::read_link(self.file("..data"));
        symlink(&version, self.file("..data_tmp"))?;
        fs::rename(self.file("..data_tmp"), self.file("..data"))?;
        for (name, _) in files.iter().filter(|(name, _)| !self.file(name).is_symlink()) {
            symlink(Path::new("..data").join(name), self.file(name))?;
        }
        Ok(before.map_or(Ok(()), fs::remove_dir_all)?)
    }
}
