// Package confluentenv reads the SCHEMA_REGISTRY_* variables that configure Confluent's image.
//
// Each one is a setting that a flag of ours stands for, a demand for protection, a
// setting of the Kafka store, something that Kubernetes injected, or of no meaning here.
package confluentenv

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const prefix = "SCHEMA_REGISTRY_"

// Environment is the variables, sorted by what they mean here.
type Environment struct {
	Settings []Setting
	Demands  []Demand
	// KafkaStore names the variables about the topic that holds Confluent's schemas, and about its leader.
	KafkaStore []string
	// Ignored names the variables that have no meaning here.
	Ignored []string
}

// Setting is a variable as the value of a flag of `registry serve`.
type Setting struct {
	Variable string
	Flag     string
	Values   []string
	// Err is why the variable has no such value.
	Err error
}

// variables has the values that are not blank, by their names without the prefix.
type variables map[string]string

var (
	// serviceLink matches what Kubernetes injects for a service whose name starts with schema-registry.
	serviceLink = regexp.MustCompile(`(^|_)(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)$`)
	// servicePort matches the one such variable that only its value gives away.
	servicePort = regexp.MustCompile(`(^|_)PORT=(tcp|udp|sctp)://`)
	// kafkaStore includes HOST_NAME, under which Confluent's nodes find their leader.
	kafkaStore = regexp.MustCompile(
		`^(KAFKASTORE_|KAFKAGROUP_|KAFKA_|CUB_|LEADER_|MASTER_|HOST_NAME$|(SCHEMA_REGISTRY_)?(GROUP_ID$|ZK_))`)
)

// Read sorts an environment of NAME=VALUE entries. A blank variable counts as unset.
func Read(environ []string) Environment {
	all := variables{}
	for _, entry := range environ {
		entry, isOurs := strings.CutPrefix(entry, prefix)
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		injected := serviceLink.MatchString(name) || servicePort.MatchString(entry)
		if isOurs && value != "" && !injected {
			all[name] = value
		}
	}
	environment := Environment{Settings: all.settings()}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		protection, aboutProtection := all.protectionFor(name)
		switch {
		case kafkaStore.MatchString(name): // Its logins and TLS guard the connection to Kafka.
			environment.KafkaStore = append(environment.KafkaStore, prefix+name)
		case protection != "":
			environment.demand(protection, prefix+name)
		case !aboutProtection && !environment.honours(prefix+name):
			environment.Ignored = append(environment.Ignored, prefix+name)
		}
	}
	return environment
}

func (e *Environment) honours(variable string) bool {
	return slices.ContainsFunc(e.Settings, func(setting Setting) bool { return setting.Variable == variable })
}

// split reads a list with commas.
func split(list string) []string {
	var elements []string
	for element := range strings.SplitSeq(list, ",") {
		if element := strings.TrimSpace(element); element != "" {
			elements = append(elements, element)
		}
	}
	return elements
}
