package errcode_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

func TestTheStatusIsTheFirstThreeDigits(t *testing.T) {
	for code, want := range map[errcode.Code]int{errcode.BadRequest: 400, errcode.SubjectNotFound: 404, errcode.Unavailable: 503} {
		if got := code.Status(); got != want {
			t.Errorf("the status of %d is %d, want %d", int(code), got, want)
		}
	}
}

func TestACodeSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("deleting: %w", errcode.Referenced.Errorf("It is in use."))
	if !errors.Is(err, errcode.Referenced) || errcode.Of(err) != errcode.Referenced {
		t.Errorf("%v has lost its code", err)
	}
	if code := errcode.Of(errors.New("plain")); code != 0 {
		t.Errorf("a plain error has the code %d", int(code))
	}
}
