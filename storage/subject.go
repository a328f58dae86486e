package storage

import "strings"

// DefaultContext is the context of subjects that name none. Other contexts are
// written with the same leading dot, as in ".eu".
const DefaultContext = "."

// Subject is a name with its context, written as Confluent lists it: "orders" in
// the default context and ":.eu:orders" in another. With an empty name it
// stands for the context itself.
type Subject string

// NewSubject joins a context and a name.
func NewSubject(context, name string) Subject {
	if context == DefaultContext && !strings.HasPrefix(name, ":.") {
		return Subject(name)
	}
	return Subject(":" + context + ":" + name)
}

// Split takes the subject apart. It also reads the other forms: ":.:orders"
// for "orders" and ":.eu" for ":.eu:".
func (s Subject) Split() (context, name string) {
	if !strings.HasPrefix(string(s), ":.") {
		return DefaultContext, string(s)
	}
	context, name, _ = strings.Cut(string(s[1:]), ":")
	return context, name
}

// Context is the namespace that the subject is in.
func (s Subject) Context() string {
	context, _ := s.Split()
	return context
}

// Name is the subject without its context.
func (s Subject) Name() string {
	_, name := s.Split()
	return name
}
