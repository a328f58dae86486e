package sources

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// OfferCopy makes the offer of a source for a version that was registered from another's stored
// text, as in a promotion. Its error wraps [ErrNotKept] if the source would be stored as another text.
func OfferCopy(v *registry.View, source Source, version registry.Version) (Offer, error) {
	offer, err := offerCopy(v, source, version)
	if errcode.Of(err) != 0 {
		return Offer{}, notKept(err)
	}
	return offer, err
}

func offerCopy(v *registry.View, source Source, version registry.Version) (Offer, error) {
	if err := source.validate(); err != nil {
		return Offer{}, err
	}
	key := append(storage.Blob{"source is sent as", version.Type, version.Text}, source.blob()...).Digest()
	sent, err := registry.Remember(v, key, func() (string, error) {
		text, err := source.sentAs(version.Type, version.Text)
		if err != nil {
			return "", errcode.Unprocessable.Errorf("It cannot be verified, because %.500v.", err)
		}
		return text, nil
	})
	if err != nil {
		return Offer{}, err
	}
	content := model.Content{Type: version.Type, Text: sent, References: version.References}
	for _, normalize := range []bool{false, true} {
		_, parsed, err := v.ParseContent(version.Subject.Context(), content, check.Parsing{Normalize: normalize})
		if err != nil {
			return Offer{}, err
		}
		if parsed.Text == version.Text {
			return Offer{Source: source, Sent: sent, Version: version, Normalize: normalize}, nil
		}
	}
	return Offer{}, errcode.Unprocessable.Errorf("It gives another schema than the one that was sent.")
}

// notKept drops the code of a cause, so that no caller takes it for a refusal of the schema.
func notKept(cause error) error { return fmt.Errorf("%w: %s", ErrNotKept, cause.Error()) }
