package glue

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// registryNames are the members by which answers name a registry.
type registryNames struct{ RegistryName, RegistryArn string }

func registryNamesOf(scope registry.Subject) registryNames {
	return registryNames{RegistryName: glue.RegistryName(scope), RegistryArn: registryARN(scope)}
}

// labels are the members for a description and tags.
type labels struct {
	Description string            `json:",omitempty"`
	Tags        map[string]string `json:",omitempty"`
}

type createRegistryRequest struct {
	RegistryName string
	labels
}

type createRegistryAnswer struct {
	registryNames
	labels
}

func createRegistry(r *transport.Request, request createRegistryRequest) (createRegistryAnswer, error) {
	scope, err := glue.Scope(request.RegistryName)
	if err != nil {
		return createRegistryAnswer{}, err
	}
	return write(r, updateAction, scope, func(tx *registry.Tx, scope registry.Subject) (createRegistryAnswer, error) {
		answer := createRegistryAnswer{registryNames: registryNamesOf(scope), labels: request.labels}
		return answer, glue.CreateRegistry(tx, scope, glue.Labels(request.labels))
	})
}

type registryRequest struct{ RegistryId registryID }

type registryAnswer struct {
	registryNames
	Status      glue.Status
	Description string `json:",omitempty"`
	CreatedTime string `json:",omitempty"`
	UpdatedTime string `json:",omitempty"`
}

func presentRegistry(found glue.Registry) registryAnswer {
	return registryAnswer{
		registryNames: registryNamesOf(found.Scope),
		Status:        glue.Available,
		Description:   found.Description,
		CreatedTime:   timestamp(found.Created),
		UpdatedTime:   timestamp(found.Updated),
	}
}

func getRegistry(_ *transport.Request, v *registry.View, request registryRequest) (registryAnswer, error) {
	scope, err := request.RegistryId.namedScope()
	if err != nil {
		return registryAnswer{}, err
	}
	found, err := glue.GetRegistry(v, scope)
	return presentRegistry(found), err
}

type listRegistriesAnswer struct {
	Registries []registryAnswer
	NextToken  string `json:",omitempty"`
}

func listRegistries(_ *transport.Request, v *registry.View, request pageRequest) (answer listRegistriesAnswer, err error) {
	page, err := request.page()
	if err != nil {
		return answer, err
	}
	found := glue.Registries(v, page.after, page.limit())
	found, answer.NextToken = cut(page, found, func(last glue.Registry) string { return last.Scope.Context() })
	for _, each := range found {
		answer.Registries = append(answer.Registries, presentRegistry(each))
	}
	return answer, nil
}

type updateRegistryRequest struct {
	RegistryId  registryID
	Description *string
}

func updateRegistry(r *transport.Request, request updateRegistryRequest) (registryNames, error) {
	scope, err := request.RegistryId.namedScope()
	if err != nil {
		return registryNames{}, err
	}
	if request.Description == nil {
		return registryNames{}, invalid("The request has no Description. Send an empty one to remove it.")
	}
	return write(r, updateAction, scope, func(tx *registry.Tx, scope registry.Subject) (registryNames, error) {
		return registryNamesOf(scope), glue.UpdateRegistry(tx, scope, *request.Description)
	})
}

func deleteRegistry(r *transport.Request, request registryRequest) (registryAnswer, error) {
	scope, err := request.RegistryId.namedScope()
	if err != nil {
		return registryAnswer{}, err
	}
	return write(r, deleteAction, scope, func(tx *registry.Tx, scope registry.Subject) (registryAnswer, error) {
		return registryAnswer{registryNames: registryNamesOf(scope), Status: glue.Deleting}, glue.DeleteRegistry(tx, scope)
	})
}
