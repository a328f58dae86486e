package model

// Lifecycle says whether an association owns its subject.
type Lifecycle string

// The lifecycles.
const (
	Strong Lifecycle = "STRONG"
	Weak   Lifecycle = "WEAK"
)

// UnmarshalText takes only the known names.
func (l *Lifecycle) UnmarshalText(text []byte) error {
	return SetEnum(l, text, Strong, Weak)
}

// Resource is what a subject is associated with: a topic.
type Resource struct {
	Name      string `json:"resourceName,omitempty"`
	Namespace string `json:"resourceNamespace,omitempty"`
	ID        string `json:"resourceId,omitempty"`
	Type      string `json:"resourceType,omitempty"`
}

// Tie is the part of an association that a request chooses: the subject and how it
// is attached to the resource.
type Tie struct {
	Subject string `json:"subject"`
	// Part is "key" or "value".
	Part      string    `json:"associationType"`
	Lifecycle Lifecycle `json:"lifecycle"`
	Frozen    bool      `json:"frozen"`
}

// Association ties a topic's keys or values to a subject.
type Association struct {
	Tie
	Resource
	GUID string `json:"guid"`
	// Created and Updated are in milliseconds since 1970.
	Created int64 `json:"createTs"`
	Updated int64 `json:"updateTs"`
}
