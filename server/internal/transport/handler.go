package transport

import (
	"cmp"
	"reflect"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Handler turns a request into the bytes of its answer. The functions below
// make one from a typed function, and note the types for the API's description.
type Handler struct {
	serve func(*Request) ([]byte, error)
	// BodyType is nil if the route takes no body.
	BodyType   reflect.Type
	AnswerType reflect.Type
}

// NoContent is the answer of a route that answers 204, or that writes to the
// [Request.Response] itself.
type NoContent struct{}

// Verbatim is an answer that is sent as it is, not as a JSON string.
type Verbatim string

// Plain makes a handler of a function that calls [Read] or [Write] itself, if it
// needs the registry at all.
//
// A generic function is compiled again for each type of answer, so those in this file leave
// their work to ordinary ones.
func Plain[A any](fn func(*Request) (A, error)) Handler {
	var none A
	return newHandler(none, reflect.TypeFor[A](), func(r *Request) (any, error) { return fn(r) })
}

// newHandler makes a handler of a function whose answers are of one type, of which none is the zero value.
func newHandler(none any, answerType reflect.Type, fn func(*Request) (any, error)) Handler {
	serve := func(r *Request) ([]byte, error) {
		answer, err := fn(r)
		// A malformed parameter comes first, because it may be the cause of the handler's error.
		if err := cmp.Or(r.err, err); err != nil {
			return nil, err
		}
		switch answer := answer.(type) {
		case NoContent:
			return nil, nil
		case Verbatim:
			return []byte(answer), nil
		case anyList:
			r.list = answer.pieces()
			return nil, nil
		}
		return api.Marshal(answer)
	}
	if list, ok := none.(anyList); ok {
		answerType = list.answerType()
	}
	return Handler{serve: serve, AnswerType: answerType}
}

// PlainBody is [Plain] with a JSON body.
func PlainBody[B, A any](fn func(*Request, B) (A, error)) Handler {
	handler := Plain(func(r *Request) (answer A, err error) {
		var body B
		if err := r.decodeBody(func(text []byte) error { return api.Unmarshal(text, &body) }); err != nil {
			return answer, err
		}
		return fn(r, body)
	})
	handler.BodyType = reflect.TypeFor[B]()
	return handler
}

// Reads makes a handler of a function over one view of the registry.
func Reads[A any](fn func(*Request, *registry.View) (A, error)) Handler {
	return Plain(func(r *Request) (A, error) {
		return Read(r, func(v *registry.View) (A, error) { return fn(r, v) })
	})
}

// ReadsBody is [Reads] with a JSON body.
func ReadsBody[B, A any](fn func(*Request, *registry.View, B) (A, error)) Handler {
	return PlainBody(func(r *Request, body B) (A, error) {
		return Read(r, func(v *registry.View) (A, error) { return fn(r, v, body) })
	})
}

// Writes makes a handler of a function that makes one change, which the history
// lists under the action. Like any write's function, fn runs more than once.
func Writes[A any](action string, fn func(*Request, *registry.Tx) (A, error)) Handler {
	return Plain(func(r *Request) (A, error) {
		return Write(r, action, func(tx *registry.Tx) (A, error) { return fn(r, tx) })
	})
}

// WritesBody is [Writes] with a JSON body.
func WritesBody[B, A any](action string, fn func(*Request, *registry.Tx, B) (A, error)) Handler {
	return PlainBody(func(r *Request, body B) (A, error) {
		return Write(r, action, func(tx *registry.Tx) (A, error) { return fn(r, tx, body) })
	})
}

// Read computes a value in a view of the registry: the present one, or on a
// historic route the one that asOf names. Answers are encoded and sent only after
// the view has ended.
func Read[A any](r *Request, fn func(*registry.View) (A, error)) (answer A, err error) {
	err = r.read(func(v *registry.View) (err error) {
		answer, err = fn(v)
		return err
	})
	return answer, err
}

func (r *Request) read(fn func(*registry.View) error) error {
	return r.Registry().Read(r.Context(), func(present *registry.View) error {
		v, err := r.rewind(present)
		if err != nil {
			return err
		}
		return fn(v)
	})
}

// Write computes a value in a write. If fn reads a malformed parameter, nothing is written.
func Write[A any](r *Request, action string, fn func(*registry.Tx) (A, error)) (A, error) {
	return WriteTo(r, r.Scope(), action, fn)
}

// WriteTo is [Write] for a request whose URL does not name the subject or scope that it writes to.
func WriteTo[A any](r *Request, scope registry.Subject, action string, fn func(*registry.Tx) (A, error)) (answer A, err error) {
	err = r.write(registry.Intent{Action: action, Lane: string(scope)}, func(tx *registry.Tx) (err error) {
		answer, err = fn(tx)
		return err
	})
	return answer, err
}

func (r *Request) write(intent registry.Intent, fn func(*registry.Tx) error) error {
	_, err := r.Registry().Write(r.Context(), intent, func(tx *registry.Tx) error {
		err := fn(tx)
		return cmp.Or(r.err, err)
	})
	return err
}
