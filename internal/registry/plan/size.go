package plan

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// maxExcess bounds how much more a run keeps of the registry's data than its manifest has.
// Without it, a few bytes for each subject could ask for a comparison with a large schema.
const maxExcess = 32 << 20

var errTooMuchToCompare = errcode.Unprocessable.Errorf(
	"The subjects' stored schemas and drifted settings are larger than the manifest by over the limit of %d bytes. "+
		"Split the manifest.", maxExcess)

// storedBytes is the size of the stored data that an outcome keeps for its report.
func (o *outcome) storedBytes() int {
	size := 0
	if o.previous != nil {
		size = contentBytes(o.previous.Content)
	}
	for _, drift := range o.Drift {
		for _, edit := range drift.Change.Edits {
			size += len(edit.Before) + len(edit.After)
		}
	}
	return size
}

func contentBytes(content model.Content) int {
	size := len(content.Text)
	if content.Metadata != nil || content.RuleSet != nil {
		size += len(model.Encode(content.Metadata)) + len(model.Encode(content.RuleSet))
	}
	return size
}
