package client

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// advice words each remedy for the user of a command.
var advice = map[errcode.Remedy]string{
	errcode.ListSubjects:        "`registry subjects` lists those that exist.",
	errcode.ListPolicies:        "`registry policy` lists those that are.",
	errcode.ListChanges:         "`registry history` lists them.",
	errcode.SeeDeletedVersions:  "`registry versions SUBJECT --deleted` lists them.",
	errcode.SeeDeletedKey:       "It may be soft-deleted.",
	errcode.SeeEffectiveSetting: "Leave out --own for the one in force.",
	errcode.DeletePermanently:   "Add --permanent to erase it.",
	errcode.RemoveAnyway:        "Add --force to go ahead.",
	errcode.ForceImport:         "Delete it, or add --force.",
}

// reword replaces the advice that a registry gives to HTTP clients with that for a command.
func (c *Client) reword(failure errcode.Error) error {
	if failure.Code == errcode.NoRoute {
		return failure.Code.Errorf("%s does not offer what this command needs.", c.base)
	}
	if cause, remedy := api.CutAdvice(failure.Message); remedy != 0 {
		failure.Message = cause + " " + advice[remedy]
	}
	return &failure
}
