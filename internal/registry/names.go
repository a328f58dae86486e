package registry

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Subject is a name with its context. As the scope of a setting, one without a
// name stands for its context.
type Subject = storage.Subject

const (
	// Everywhere is the scope of settings for all contexts.
	Everywhere Subject = ":.__GLOBAL:"
	// AnyContext starts a subject prefix that searches every context.
	AnyContext = ":*:"

	// maxNameBytes bounds a subject's name together with its context.
	maxNameBytes = 4 << 10
)

// ParseSubject reads a subject as a client wrote it.
func ParseSubject(text string) Subject {
	return storage.NewSubject(Subject(text).Split())
}

// Qualify reads a subject that lies in a context unless it names its own.
func Qualify(context, text string) Subject {
	if strings.HasPrefix(text, ":.") {
		return ParseSubject(text)
	}
	return storage.NewSubject(context, text)
}

// ContextScope is the scope of a subject's context.
func ContextScope(subject Subject) Subject {
	return storage.NewSubject(subject.Context(), "")
}

// Describe names a subject or a scope in a message.
func Describe(scope Subject) string {
	context, name := scope.Split()
	switch {
	case name != "":
		return fmt.Sprintf("subject %.300q", scope)
	case scope == Everywhere:
		return "all contexts"
	case context == storage.DefaultContext:
		return "the default context"
	default:
		return fmt.Sprintf("context %.300q", context)
	}
}

// Resolve reads a subject as a client wrote it and follows its alias, once.
func (v *View) Resolve(text string) Subject {
	subject := ParseSubject(text)
	if subject.Name() == "" { // This spares every fetch by id without a hint a read.
		return subject
	}
	config, _ := v.OwnConfig(subject)
	return v.Follow(subject, model.Or(config.Alias, ""))
}

// Follow gives the target of a subject's alias, or the subject itself if the alias
// is empty. A caller who may read neither of them also gets the subject, so that
// the refusal that follows does not reveal the target.
func (v *View) Follow(subject Subject, alias string) Subject {
	if alias == "" || subject.Name() == "" {
		return subject
	}
	target := Qualify(subject.Context(), alias)
	if v.Allows(Read, target) || v.Allows(Read, subject) {
		return target
	}
	return subject
}

func nameTooLong(subject Subject) error {
	return errcode.InvalidSubject.Errorf(
		"The subject's name has %d bytes, over the limit of %d. Shorten it.", len(subject), maxNameBytes)
}

// RequireLength refuses a name that is too long to be registered. It is for reads
// that also answer about subjects that do not exist yet, such as a check. A subject
// that exists passes, since a migration may have brought a longer name.
func (v *View) RequireLength(subject Subject) error {
	if len(subject) <= maxNameBytes {
		return nil
	}
	if exists, _ := v.Records.Subject(subject); exists {
		return nil
	}
	return nameTooLong(subject)
}

// ValidateScope refuses a name that no setting may be stored under.
func ValidateScope(scope Subject) error {
	name := scope.Name()
	switch {
	case len(scope) > maxNameBytes:
		return nameTooLong(scope)
	case strings.ContainsFunc(string(scope), unicode.IsControl):
		return errcode.InvalidSubject.Errorf("The name %.300q holds a control character. Remove it.", scope)
	case name == "__GLOBAL" || name == "__EMPTY":
		return errcode.InvalidSubject.Errorf("The name %q is reserved. Choose another.", name)
	case strings.HasPrefix(string(scope), AnyContext):
		return errcode.InvalidSubject.Errorf("%q only searches contexts. Name one, as in \":.eu:orders\".", AnyContext)
	}
	return nil
}

// validateSubject refuses a name that no schema may be registered under.
func (v *View) validateSubject(subject Subject) error {
	if subject.Name() == "" && v.registry.conduct.RejectEmptySubjects {
		return errcode.InvalidSubject.Errorf("This registry takes no subject with an empty name. Add one, as in \":.eu:orders\".")
	}
	if ContextScope(subject) == Everywhere {
		return errcode.InvalidSubject.Errorf("The context %q holds only settings. Choose another.", Everywhere.Context())
	}
	return ValidateScope(subject)
}
