package model

// KEK names a key-encryption key in a KMS.
type KEK struct {
	Name     string     `json:"name"`
	KMSType  string     `json:"kmsType"`
	KMSKeyID string     `json:"kmsKeyId"`
	KMSProps Properties `json:"kmsProps"`
	Doc      *string    `json:"doc,omitzero"`
	Shared   bool       `json:"shared"`
	Time     int64      `json:"ts,omitzero"`
	Deleted  bool       `json:"deleted,omitzero"`
}

// DEK is a data key, wrapped by a KEK.
type DEK struct {
	KEKName   string    `json:"kekName"`
	Subject   string    `json:"subject"`
	Version   int32     `json:"version"`
	Algorithm Algorithm `json:"algorithm"`
	Material  string    `json:"encryptedKeyMaterial,omitempty"`
	Time      int64     `json:"ts"`
	Deleted   bool      `json:"deleted,omitzero"`
}

// Algorithm is the cipher that a DEK is for.
type Algorithm string

// DefaultAlgorithm is meant where a request names none.
const DefaultAlgorithm Algorithm = "AES256_GCM"

// Algorithms lists the ciphers. Each has its own versions of a subject's DEK.
func Algorithms() []Algorithm { return []Algorithm{"AES128_GCM", DefaultAlgorithm, "AES256_SIV"} }

// UnmarshalText takes only the known names.
func (a *Algorithm) UnmarshalText(text []byte) error {
	return SetEnum(a, text, Algorithms()...)
}
