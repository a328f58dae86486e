package confluentenv

import (
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
)

// translation leads from a variable to one of our flags.
type translation struct {
	// names has the variable's spellings. The first one that is set counts.
	names   []string
	flag    string
	convert func(value string) ([]string, error)
}

var translations = []translation{
	{names: []string{"LISTENERS"}, flag: "listen", convert: addresses},
	{names: []string{"SCHEMA_COMPATIBILITY_LEVEL", "AVRO_COMPATIBILITY_LEVEL"}, flag: "default-level", convert: same},
	{names: []string{"MODE_MUTABILITY"}, flag: "immutable-modes", convert: negated},
	{names: []string{"SCHEMA_REJECT_EMPTY_SUBJECT"}, flag: "reject-empty-subjects", convert: same},
	{names: []string{"ACCESS_CONTROL_ALLOW_ORIGIN"}, flag: "cors-origins", convert: list},
	{names: []string{"ACCESS_CONTROL_ALLOW_METHODS"}, flag: "cors-methods", convert: list},
	{names: []string{"ACCESS_CONTROL_ALLOW_HEADERS"}, flag: "cors-headers", convert: list},
	{names: []string{"RESPONSE_HTTP_HEADERS_CONFIG"}, flag: "response-header", convert: headers},
}

func (all variables) settings() []Setting {
	var settings []Setting
	for _, t := range translations {
		i := slices.IndexFunc(t.names, func(name string) bool { return all[name] != "" })
		if i < 0 {
			continue
		}
		values, err := t.convert(all[t.names[i]])
		settings = append(settings, Setting{Variable: prefix + t.names[i], Flag: t.flag, Values: values, Err: err})
	}
	return settings
}

func same(value string) ([]string, error) { return []string{value}, nil }

// list drops the quotes that Compose leaves in an entry such as `- NAME='*'`.
func list(value string) ([]string, error) { return split(strings.Trim(value, `'"`)), nil }

func negated(value string) ([]string, error) {
	switch strings.ToLower(value) {
	case "true":
		return []string{"false"}, nil
	case "false":
		return []string{"true"}, nil
	default:
		return nil, fmt.Errorf("%.80q is neither true nor false", value)
	}
}

// addresses turns listeners such as http://0.0.0.0:8081 into the value of --listen.
// What their schemes ask for is a matter of [variables.protectionFor].
func addresses(listeners string) ([]string, error) {
	var all []string
	for _, listener := range split(listeners) {
		_, address, _ := strings.Cut(strings.TrimSuffix(listener, "/"), "://")
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
			return nil, fmt.Errorf("%.80q is no listener; write it like http://0.0.0.0:8081", listener)
		}
		all = append(all, address)
	}
	if len(all) == 0 {
		return nil, errors.New("it names no listener; write one like http://0.0.0.0:8081")
	}
	return []string{strings.Join(all, ",")}, nil
}

// headers reads rules such as `add Cache-Control: no-store, "set Vary: Accept, Origin"`.
// A rule without an action sets its header.
func headers(rules string) ([]string, error) {
	const advice = `write rules like 'add Name: value' or 'set Name: value', each in double quotes if it holds a comma`
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(rules, "\n", " ")))
	reader.TrimLeadingSpace = true
	reader.LazyQuotes = true
	fields, err := reader.Read()
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	var lines []string
	for _, rule := range fields {
		if strings.TrimSpace(rule) == "" {
			continue
		}
		head, value, hasValue := strings.Cut(rule, ":")
		words := strings.Fields(head)
		if len(words) == 1 {
			words = []string{"set", words[0]}
		}
		if !hasValue || len(words) != 2 {
			return nil, fmt.Errorf("%.80q is no rule; %s", rule, advice)
		}
		action, name := strings.ToLower(words[0]), words[1]
		switch action {
		case "add":
		case "set":
			lines = slices.DeleteFunc(lines, func(line string) bool {
				earlier, _, _ := strings.Cut(line, ":")
				return strings.EqualFold(earlier, name)
			})
		default:
			return nil, fmt.Errorf("the action %.80q is not supported; %s", words[0], advice)
		}
		lines = append(lines, name+": "+strings.TrimSpace(value))
	}
	return lines, nil
}
