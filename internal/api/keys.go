package api

import "github.com/schemaregistry/schema-registry/internal/model"

// KEK is a [model.KEK] in a request or an answer. The two convert to each other,
// so a change to one alone does not compile.
type KEK struct {
	Name     string           `json:"name"`
	KMSType  string           `json:"kmsType"`
	KMSKeyID string           `json:"kmsKeyId"`
	KMSProps model.Properties `json:"kmsProps"`
	Doc      *string          `json:"doc,omitzero"`
	Shared   bool             `json:"shared"`
	Time     int64            `json:"ts,omitzero"`
	Deleted  bool             `json:"deleted,omitzero"`
}

// DEK is a [model.DEK] in an answer.
type DEK struct {
	KEKName   string          `json:"kekName"`
	Subject   string          `json:"subject"`
	Version   int32           `json:"version"`
	Algorithm model.Algorithm `json:"algorithm"`
	Material  string          `json:"encryptedKeyMaterial,omitempty"`
	Time      int64           `json:"ts"`
	Deleted   bool            `json:"deleted,omitzero"`
}

// DEKRequest creates a DEK.
type DEKRequest struct {
	// Subject counts only on the route that has none in its path.
	Subject   string          `json:"subject,omitempty"`
	Version   *int32          `json:"version,omitzero"`
	Algorithm model.Algorithm `json:"algorithm,omitempty"`
	Material  string          `json:"encryptedKeyMaterial,omitempty"`
	Deleted   bool            `json:"deleted,omitzero"`
}
