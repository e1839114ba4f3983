//! What public and private keys say of themselves. Nothing is computed from them.

use der::Tag;

use super::fields::Fields;

// The object identifiers of rsaEncryption, id-ecPublicKey, Ed25519 and X25519.
const RSA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
const ELLIPTIC: &[u8] = b"\x2a\x86\x48\xce\x3d\x02\x01";
const ED25519: &[u8] = b"\x2b\x65\x70";
const X25519: &[u8] = b"\x2b\x65\x6e";
/// P-224, P-256, P-384 and P-521.
const CURVES: [&[u8]; 4] = [
    b"\x2b\x81\x04\x00\x21",
    b"\x2a\x86\x48\xce\x3d\x03\x01\x07",
    b"\x2b\x81\x04\x00\x22",
    b"\x2b\x81\x04\x00\x23",
];

pub(super) enum Key<'d> {
    Rsa {
        modulus: &'d [u8],
    },
    /// A private key may leave out its public point.
    Elliptic {
        curve: &'d [u8],
        point: Option<&'d [u8]>,
    },
    Ed25519,
    Unknown,
}

fn curve<'d>(mut parameters: Fields<'d>) -> Option<&'d [u8]> {
    parameters.take(Tag::ObjectIdentifier).filter(|curve| CURVES.contains(curve))
}

impl<'d> Key<'d> {
    /// From a `SubjectPublicKeyInfo`.
    pub fn public(mut info: Fields<'d>) -> Result<Self, &'static str> {
        let mut algorithm = info.sequence().ok_or("malformed public key algorithm identifier")?;
        let name = algorithm.take(Tag::ObjectIdentifier).ok_or("malformed OID")?;
        let bits = info.bits().ok_or("malformed subjectPublicKey")?;
        Ok(match name {
            RSA => {
                let mut numbers = Fields(bits).sequence().ok_or("invalid RSA public key")?;
                Self::Rsa { modulus: numbers.take(Tag::Integer).ok_or("invalid RSA modulus")? }
            }
            ELLIPTIC => {
                let curve = curve(algorithm).ok_or("unsupported elliptic curve")?;
                Self::Elliptic { curve, point: Some(bits) }
            }
            ED25519 => Self::Ed25519,
            _ => Self::Unknown,
        })
    }

    /// In any of PKCS #1, PKCS #8 and SEC 1, whatever its PEM block is called.
    pub fn private(der: &'d [u8]) -> Option<Self> {
        Self::pkcs1(der).or_else(|| Self::pkcs8(der)).or_else(|| Self::sec1(der, None))
    }

    fn pkcs1(der: &'d [u8]) -> Option<Self> {
        let mut fields = after_version(der)?;
        let modulus = fields.take(Tag::Integer)?;
        // Both exponents and both primes.
        (0..4).all(|_| fields.take(Tag::Integer).is_some()).then_some(Self::Rsa { modulus })
    }

    fn pkcs8(der: &'d [u8]) -> Option<Self> {
        let mut fields = after_version(der)?;
        let (mut algorithm, key) = (fields.sequence()?, fields.take(Tag::OctetString)?);
        match algorithm.take(Tag::ObjectIdentifier)? {
            RSA => Self::pkcs1(key),
            ELLIPTIC => Self::sec1(key, curve(algorithm)),
            ED25519 => Some(Self::Ed25519),
            X25519 => Some(Self::Unknown),
            _ => None,
        }
    }

    fn sec1(der: &'d [u8], outer_curve: Option<&'d [u8]>) -> Option<Self> {
        let mut fields = after_version(der)?;
        fields.take(Tag::OctetString)?;
        let curve = outer_curve.or(fields.tagged(0).and_then(curve))?;
        let point = fields.tagged(1).and_then(|mut inside| inside.bits());
        // A certificate's point is uncompressed, so only such a one can be compared.
        Some(Self::Elliptic { curve, point: point.filter(|point| point.starts_with(&[4])) })
    }

    /// Whether this public key goes with a private one.
    pub fn check_pair(&self, private: &Self) -> Result<(), &'static str> {
        let agree = match (self, private) {
            (_, Self::Unknown) => return Err("found unknown private key type in PKCS#8 wrapping"),
            (Self::Unknown, _) => return Err("unknown public key algorithm"),
            (Self::Rsa { modulus }, Self::Rsa { modulus: other }) => modulus == other,
            (Self::Elliptic { curve, point }, Self::Elliptic { curve: other, point: stated }) => {
                curve == other && (stated.is_none() || stated == point)
            }
            (Self::Ed25519, Self::Ed25519) => true,
            _ => return Err("private key type does not match public key type"),
        };
        if agree { Ok(()) } else { Err("private key does not match public key") }
    }
}

fn after_version(der: &[u8]) -> Option<Fields<'_>> {
    let mut fields = Fields(der).sequence()?;
    fields.take(Tag::Integer).map(|_| fields)
}
