package record

import (
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/link"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// The numbers of an Any's fields, and the key under which JSON names its type.
const (
	anyURL   = 1
	anyValue = 2
	typeKey  = "@type"
)

// isAny reports whether a message is google.protobuf.Any, as Google declares it.
func isAny(m *tree.Message) bool {
	return m.FullName == "google.protobuf.Any" && hasScalars(m, tree.String, tree.Bytes)
}

// hasScalars reports whether a message has just these single scalars, numbered from 1. A
// schema may declare a type of its own under a well-known name.
func hasScalars(m *tree.Message, scalars ...tree.Scalar) bool {
	if len(m.Wire) != len(scalars) {
		return false
	}
	for i, f := range m.Wire {
		if int(f.Number) != i+1 || f.Type.Scalar != scalars[i] || f.IsRepeated() {
			return false
		}
	}
	return true
}

// typeIndex finds the messages that an Any can hold: those of the schema, of all that it
// imports, and of the built-in files.
type typeIndex struct {
	file *tree.File
	// byName is filled on first use, since few records hold an Any.
	byName map[string]*tree.Message
}

// find returns the message that the last part of a type URL names, or nil. Nothing is fetched.
func (t *typeIndex) find(url string) *tree.Message {
	if t.byName == nil {
		t.byName = map[string]*tree.Message{}
		t.add(t.file, map[*tree.File]bool{})
	}
	name := url[strings.LastIndexByte(url, '/')+1:]
	if m := t.byName[name]; m != nil {
		return m
	}
	return link.BuiltinMessage(name)
}

// add indexes a file after its imports, so that its own messages win.
func (t *typeIndex) add(f *tree.File, added map[*tree.File]bool) {
	if f == nil || added[f] {
		return
	}
	added[f] = true
	for _, i := range f.Imports {
		t.add(i.File, added)
	}
	for m := range f.AllMessages() {
		t.byName[m.FullName] = m
	}
}

// any writes an Any as the fields of the message that it holds, beside "@type". It writes
// nothing and reports false if that type is unknown or the bytes are no record of it, since
// the message around the Any is valid even then.
func (d *decoder) any(all []numberGroup) bool {
	var parts [anyValue + 1]wireField
	for _, v := range all {
		parts[v.number] = v.known[len(v.known)-1]
	}
	url := d.payload[parts[anyURL].start:parts[anyURL].end]
	if d.types == nil || !utf8.Valid(url) {
		return false
	}
	held := d.types.find(string(url))
	if held == nil {
		return false
	}
	defer d.enter("value")()
	written, marked := len(d.out), len(d.marks)
	d.write("{")
	d.key(typeKey)
	d.quote(string(url))
	if body := parts[anyValue:]; hasSpecialForm(held) {
		d.key("value")
		d.message(held, body)
	} else {
		d.members(held, body, d.groupByNumber(held, body))
	}
	d.write("}")
	pastLimit := d.fields > maxFields || len(d.out) > maxOutput
	if d.err == nil || pastLimit {
		return true
	}
	d.err = nil
	d.out = d.out[:written]
	d.marks = d.marks[:marked]
	return false
}
