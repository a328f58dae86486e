package server

import (
	"bytes"
	"cmp"
	"reflect"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// handler turns a request into the bytes of its answer. The functions below
// make one from a typed function, and note the types for the API's description.
type handler struct {
	serve        func(*request) ([]byte, error)
	body, answer reflect.Type // body is nil if the route takes none
}

// noContent is the answer of a route that has no body: 204.
type noContent struct{}

// verbatim is an answer that is sent as it is, not as a JSON string.
type verbatim string

// plain is a handler that opens its own views, if any.
func plain[A any](fn func(*request) (A, error)) handler {
	return handler{answer: reflect.TypeFor[A](), serve: func(r *request) ([]byte, error) {
		answer, err := fn(r)
		if err = cmp.Or(r.fault, err); err != nil {
			return nil, err
		}
		switch answer := any(answer).(type) {
		case noContent:
			return nil, nil
		case verbatim:
			return []byte(answer), nil
		}
		return api.Marshal(answer)
	}}
}

// plainBody is [plain] with a JSON body.
func plainBody[B, A any](fn func(*request, B) (A, error)) handler {
	h := plain(func(r *request) (answer A, err error) {
		if text := bytes.TrimSpace(r.body); len(text) == 0 || string(text) == "null" {
			return answer, errcode.Unprocessable.Errorf("The request has no body. Send a JSON object.")
		}
		var body B
		if err := api.Unmarshal(bytes.TrimPrefix(r.body, []byte("\uFEFF")), &body); err != nil {
			return answer, errcode.BadRequest.Errorf("The request's body cannot be read: %v.", err)
		}
		return fn(r, body)
	})
	h.body = reflect.TypeFor[B]()
	return h
}

// reads is a handler over one view.
func reads[A any](fn func(*request, *registry.View) (A, error)) handler {
	return plain(func(r *request) (A, error) {
		return read(r, func(v *registry.View) (A, error) { return fn(r, v) })
	})
}

// readsBody is [reads] with a JSON body.
func readsBody[B, A any](fn func(*request, *registry.View, B) (A, error)) handler {
	return plainBody(func(r *request, body B) (A, error) {
		return read(r, func(v *registry.View) (A, error) { return fn(r, v, body) })
	})
}

// writes is a handler that makes one change, named action in the history. Like
// any write's function, fn runs more than once.
func writes[A any](action string, fn func(*request, *registry.Tx) (A, error)) handler {
	return plain(func(r *request) (A, error) {
		return write(r, action, func(tx *registry.Tx) (A, error) { return fn(r, tx) })
	})
}

// writesBody is [writes] with a JSON body.
func writesBody[B, A any](action string, fn func(*request, *registry.Tx, B) (A, error)) handler {
	return plainBody(func(r *request, body B) (A, error) {
		return write(r, action, func(tx *registry.Tx) (A, error) { return fn(r, tx, body) })
	})
}

// read computes an answer in a view. It is encoded and sent after the view ends.
func read[A any](r *request, fn func(*registry.View) (A, error)) (answer A, err error) {
	err = r.server.registry.Read(r.ctx(), func(v *registry.View) (err error) {
		if v, err = r.rewind(v); err == nil {
			answer, err = fn(v)
		}
		return err
	})
	return answer, err
}

// write computes an answer in a write, which a faulty parameter calls off.
func write[A any](r *request, action string, fn func(*registry.Tx) (A, error)) (answer A, err error) {
	intent := registry.Intent{Action: action, Lane: r.qualified(r.param("subject"))}
	_, err = r.server.registry.Write(r.ctx(), intent, func(tx *registry.Tx) (err error) {
		answer, err = fn(tx)
		return cmp.Or(r.fault, err)
	})
	return answer, r.explained(err)
}
