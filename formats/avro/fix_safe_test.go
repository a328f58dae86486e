package avro

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// This file holds the definition of a safe fix. It looks at schemas as plain JSON, and
// shares no code with the fixer.

type object = map[string]any

func decoded(t *testing.T, text string) (tree any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

// objectsWith lists the objects of a tree that have a key, in a fixed order.
func objectsWith(tree any, key string) (found []object) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			found = append(found, objectsWith(item, key)...)
		}
	case object:
		if _, has := tree[key]; has {
			found = append(found, tree)
		}
		for _, inner := range []string{"type", "fields", "items", "values"} {
			found = append(found, objectsWith(tree[inner], key)...)
		}
	}
	return found
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// mutate makes one of the edits that people make to a schema.
func mutate(random *rand.Rand, tree any) {
	records := objectsWith(tree, "fields")
	record := records[random.IntN(len(records))]
	fields := listOf(record["fields"])
	at := random.IntN(len(fields))
	f := fields[at].(object)
	fresh := object{"name": fmt.Sprint("added", random.IntN(1000)), "type": []any{"long", []any{"string", "null"}}[random.IntN(2)]}
	switch enums := objectsWith(tree, "symbols"); random.IntN(9) {
	case 0, 1:
		record["fields"] = slices.Insert(fields, at, any(fresh))
	case 2:
		if len(fields) > 1 {
			record["fields"] = slices.Delete(fields, at, at+1)
		}
	case 3:
		f["name"] = strings.ToUpper(f["name"].(string)) + "_"
	case 4:
		f["name"] = fresh["name"]
	case 5:
		f["name"] = fresh["name"]
		f["doc"] = "Something else"
	case 6:
		f["type"] = fresh["type"]
		delete(f, "default")
	case 7:
		record["name"] = record["name"].(string) + []string{"_", "X"}[random.IntN(2)]
	case 8:
		if len(enums) > 0 {
			enums[0]["symbols"] = []any{"A"}
		}
	}
}

// safeCheck compares an author's schema with its fix. old is the version before.
type safeCheck struct {
	old      any
	problems []string
}

func (c *safeCheck) require(ok bool, format string, args ...any) {
	if !ok {
		c.problems = append(c.problems, fmt.Sprintf(format, args...))
	}
}

// inOld reports whether the old version has a type or a field that passes a test.
func (c *safeCheck) inOld(key string, test func(object) bool) bool {
	return slices.ContainsFunc(objectsWith(c.old, key), test)
}

// types allows a type to gain null and nothing else.
func (c *safeCheck) types(authored, fixed any) {
	isNull := func(branch any) bool { return branch == "null" }
	before, after := slices.Clone(listOf(authored)), slices.Clone(listOf(fixed))
	c.require(!slices.ContainsFunc(before, isNull) || slices.ContainsFunc(after, isNull), "%v lost null", authored)
	before, after = slices.DeleteFunc(before, isNull), slices.DeleteFunc(after, isNull)
	c.require(len(before) == len(after), "%v became %v", authored, fixed)
	for i := range min(len(before), len(after)) {
		a, aIsObject := before[i].(object)
		b, bIsObject := after[i].(object)
		if aIsObject && bIsObject {
			c.objects(a, b)
		} else {
			c.require(reflect.DeepEqual(before[i], after[i]), "%v became %v", before[i], after[i])
		}
	}
}

// objects compares two versions of a type or a field.
func (c *safeCheck) objects(authored, fixed object) {
	for key := range authored {
		_, kept := fixed[key]
		c.require(kept, "%v lost %s", authored["name"], key)
	}
	for key, value := range fixed {
		switch written, had := authored[key]; key {
		case "type", "items", "values":
			c.types(written, value)
		case "fields":
			c.fields(listOf(written), listOf(value))
		case "symbols":
			for _, symbol := range c.added(listOf(written), listOf(value)) {
				had := c.inOld("symbols", func(enum object) bool { return slices.Contains(listOf(enum["symbols"]), symbol) })
				c.require(had, "the symbol %v is invented", symbol)
			}
		case "aliases":
			for _, alias := range c.added(listOf(written), listOf(value)) {
				c.require(c.hasEvidence(fixed, alias.(string)), "%v has the alias %v without evidence", fixed["name"], alias)
			}
		default:
			nullDefault := !had && key == "default" && value == nil && listOf(fixed["type"])[0] == "null"
			c.require(nullDefault || had && reflect.DeepEqual(written, value), "%s of %v became %v", key, authored["name"], value)
		}
	}
}

// added gives what a list gained, and requires the rest to be the author's list.
func (c *safeCheck) added(authored, fixed []any) (added []any) {
	for _, item := range fixed {
		if len(authored) > 0 && authored[0] == item {
			authored = authored[1:]
		} else {
			added = append(added, item)
		}
	}
	c.require(len(authored) == 0, "%v are gone", authored)
	return added
}

// fields allows a record to gain old fields that are null unless someone sets them.
func (c *safeCheck) fields(authored, fixed []any) {
	for _, item := range fixed {
		f := item.(object)
		if len(authored) > 0 && authored[0].(object)["name"] == f["name"] {
			c.objects(authored[0].(object), f)
			authored = authored[1:]
			continue
		}
		value, hasDefault := f["default"]
		wasThere := c.inOld("name", func(old object) bool { return old["name"] == f["name"] })
		c.require(wasThere && hasDefault && value == nil, "the field %v is invented, or its value is", f["name"])
	}
	c.require(len(authored) == 0, "%v are gone", authored)
}

func (c *safeCheck) hasEvidence(owner object, alias string) bool {
	short := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	letters := func(name string) string { return strings.ToLower(strings.ReplaceAll(short(name), "_", "")) }
	return letters(alias) == letters(owner["name"].(string)) || c.inOld("doc", func(old object) bool {
		return short(old["name"].(string)) == short(alias) && old["doc"] == owner["doc"]
	})
}

func TestSafeFixesOnlyAdd(t *testing.T) {
	var safe, aliased, caught int
	for seed := range uint64(400) {
		oldText := generate(seed, 0)
		random := rand.New(rand.NewPCG(seed, 1))
		tree := decoded(t, oldText)
		for range 1 + random.IntN(3) {
			mutate(random, tree)
		}
		text, _ := json.Marshal(tree)
		old, oldErr := parse(t.Context(), source(oldText))
		authored, err := parse(t.Context(), source(string(text)))
		if oldErr != nil || err != nil {
			continue // The edit took away a name that is still in use.
		}
		for _, level := range []compat.Level{compat.Backward, compat.Forward, compat.Full} {
			for safety, fixedText := range fixesOf(t, authored, history(level, old)) {
				c := safeCheck{old: decoded(t, oldText)}
				c.types(tree, decoded(t, fixedText))
				if safety != compat.SafeFix {
					caught += count(len(c.problems) > 0)
					continue
				}
				// The fix passes, and reads every record of the author's schema.
				for _, h := range []compat.History{history(level, old), history(compat.Backward, authored)} {
					findings, err := compat.Check(mustParse(t, fixedText), h)
					c.require(err == nil && len(findings) == 0, "%v, %v", findings, err)
				}
				if len(c.problems) > 0 {
					t.Fatalf("seed %d, %s: %q\nold    %s\nauthor %s\nfix    %s", seed, level, c.problems, oldText, text, fixedText)
				}
				safe++
				aliased += count(strings.Count(fixedText, "aliases") > strings.Count(string(text), "aliases"))
			}
		}
	}
	if safe < 100 || aliased < 10 || caught < 100 {
		t.Errorf("%d safe fixes, %d of them with an alias, and %d other fixes that the definition rules out", safe, aliased, caught)
	}
}
