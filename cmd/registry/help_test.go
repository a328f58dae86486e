package main

import (
	"strings"
	"testing"
)

func TestEveryHelpEndsWithExamples(t *testing.T) {
	for _, command := range newParser(&commands{}).Model.Leaves(true) {
		var out strings.Builder
		args := append(strings.Fields(command.Path()), "--help")
		if status := run(t.Context(), args, streams{out: &out, err: &out}); status != 0 {
			t.Errorf("%v exits with %d", args, status)
		}
		if _, examples, _ := strings.Cut(out.String(), "\nExamples:\n"); !strings.Contains(examples, "registry "+command.Path()) {
			t.Errorf("%v has no example of itself:\n%s", args, &out)
		}
	}
}

func TestEveryCommandCanBeRun(t *testing.T) {
	for _, command := range newParser(&commands{}).Model.Leaves(false) {
		switch command.Target.Addr().Interface().(type) {
		case runner, lineRunner:
		default:
			t.Errorf("the Run method of %s has the wrong signature", command.Name)
		}
	}
}
