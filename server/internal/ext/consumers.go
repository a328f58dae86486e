package ext

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// consumerRoutes serves declared consumers.
func consumerRoutes() []transport.Route {
	const one = "/ext/v1/subjects/{subject}/consumers/{consumer}"
	return []transport.Route{
		transport.Get("/ext/v1/consumers", "List the declared consumers", transport.Reads(listConsumers)).
			With(transport.SubjectPrefixParam).Paged().Bulky(),
		transport.Get(one, "Get a declared consumer with its schema", transport.Reads(getConsumer)),
		transport.Put(one, "Declare the schema that a consumer reads with", transport.WritesBody("declare", declareConsumer)),
		transport.Delete(one, "Withdraw a consumer's declaration", transport.Writes("withdraw", withdrawConsumer)),
	}
}

func listConsumers(r *transport.Request, v *registry.View) ([]consumer.Consumer, error) {
	return transport.Page(r, transport.Uncapped, consumer.List(v, r.SubjectPrefix(registry.AnyContext))), nil
}

// consumerWithSchema is a declaration in full.
type consumerWithSchema struct {
	consumer.Consumer
	model.Content
}

func getConsumer(r *transport.Request, v *registry.View) (consumerWithSchema, error) {
	c, err := consumer.Get(v, r.Subject(v), r.Segment("consumer"))
	if err != nil {
		return consumerWithSchema{}, err
	}
	return consumerWithSchema{Consumer: c, Content: c.Content(v)}, nil
}

func declareConsumer(r *transport.Request, tx *registry.Tx, body consumer.Declaration) (consumer.Consumer, error) {
	return consumer.Declare(tx, r.Subject(tx.View), r.Segment("consumer"), body)
}

func withdrawConsumer(r *transport.Request, tx *registry.Tx) (consumer.Consumer, error) {
	return consumer.Withdraw(tx, r.Subject(tx.View), r.Segment("consumer"))
}
