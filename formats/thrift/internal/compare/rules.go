package compare

import "github.com/schemaregistry/schema-registry/compat"

// The rules that refuse a change.
var (
	FieldTypeChanged = &compat.Rule{
		ID:  "FIELD_TYPE_CHANGED",
		Why: "A reader skips a field whose value has another wire type, so the value is lost. Thrift widens nothing, not even i32 to i64.",
		Fix: "Keep the field, and add one with a new id for the new type.",
	}
	ElementTypeChanged = &compat.Rule{
		ID:  "ELEMENT_TYPE_CHANGED",
		Why: "Generated code does not check the wire type of a container's elements, so it misreads them and whatever follows.",
		Fix: "Keep the field, and add one with a new id for the new type.",
	}
	FieldIDChanged = &compat.Rule{
		ID:  "FIELD_ID_CHANGED",
		Why: "Records know a field by its id alone, so the value is lost or arrives in another field. A field without an id gets one by its place.",
		Fix: "Keep the id of every field, and give a new field one that has never been used.",
	}
	RequiredFieldMissing = &compat.Rule{
		ID:  "REQUIRED_FIELD_MISSING",
		Why: "The reader rejects a record that lacks a required field, even one with a default, and the writer has no such field.",
		Fix: "Make a new field optional. To remove a required one, first make it optional for all readers.",
	}
	RequiredFieldOptional = &compat.Rule{
		ID:  "REQUIRED_FIELD_OPTIONAL",
		Why: "The reader requires a field that the writer may leave out. A field with neither keyword is left out when it has no value.",
		Fix: "Keep the requiredness. To relax it, upgrade the readers first.",
	}
	EnumValueMissing = &compat.Rule{
		ID:  "ENUM_VALUE_MISSING",
		Why: "A record may hold a number that the reader's enum cannot name, which Java reads as null. Adding a value thus breaks FORWARD.",
		Fix: "Keep the value. Where old readers must read new records, upgrade them before a value is added.",
	}
	EnumValueRenumbered = &compat.Rule{
		ID:  "ENUM_VALUE_RENUMBERED",
		Why: "Records hold an enum value's number, which now stands for another value or none. A value without a number gets one by its place.",
		Fix: "Keep the number of every value, and write the numbers out.",
	}
	UnionMemberMissing = &compat.Rule{
		ID:  "UNION_MEMBER_MISSING",
		Why: "When the writer sets this member, the reader finds the union empty. Adding a member thus breaks FORWARD.",
		Fix: "Keep the member. Where old readers must read new records, upgrade them before a member is added.",
	}
	StructReadAsUnion = &compat.Rule{
		ID:  "STRUCT_READ_AS_UNION",
		Why: "A union has exactly one member, but the writer's struct can have none or several.",
		Fix: "Keep the keyword, and add a new field for the new type.",
	}
	StructRemoved = &compat.Rule{
		ID:  "STRUCT_REMOVED",
		Why: "No other struct holds this one, so it is a record by itself, and the new schema has nothing to read it with.",
		Fix: "Keep the struct for as long as its records exist, or move it to an included file.",
	}
	MethodRemoved = &compat.Rule{
		ID:  "METHOD_REMOVED",
		Why: "A call names its method, and a server on the new schema refuses the calls of old clients.",
		Fix: "Keep the method and its service, under their names.",
	}
	ReplyChanged = &compat.Rule{
		ID:  "REPLY_CHANGED",
		Why: "A method became or stopped being oneway or void, so a client waits for a reply or a value that does not come.",
		Fix: "Keep the method, and add one with another name.",
	}
	ExceptionMissing = &compat.Rule{
		ID:  "EXCEPTION_MISSING",
		Why: "A client skips an exception that its method does not declare, and then reports an unknown result, or success if the method is void.",
		Fix: "Keep the exception. Upgrade the clients before a method throws a new one.",
	}
)

// The warnings. Those that mean the same in another format have its ids.
var (
	fieldRenamed = &compat.Rule{
		ID:      "field-renamed",
		Warning: true,
		Why:     "An id has another name. Generated code, JSON consumers and tables lose the field, and if it is a different field, it receives the old one's values.",
		Fix:     "Keep the name. For a different field, take a new id.",
	}
	// FieldIDReused is also what the search of a subject's whole history reports.
	FieldIDReused = &compat.Rule{
		ID:      "field-number-reused",
		Warning: true,
		Why:     "An id that belonged to another field is in use again, so old values arrive in the wrong field, or are skipped.",
		Fix:     "Give the field an id that has never been used.",
	}
	// FieldReplaced is the usual way to give a field a new type.
	FieldReplaced = &compat.Rule{
		ID:      "field-renumbered",
		Warning: true,
		Why:     "A field has both a new id and a new wire type, so it is a new field under the old name, and old values do not reach it.",
		Fix:     "Keep the old field beside the new one until no record holds it.",
	}
	fieldRemoved = &compat.Rule{
		ID:      "field-removed",
		Warning: true,
		Why:     "A field is gone, and Thrift cannot reserve its id, so a later field can take the id and receive the old values.",
		Fix:     "Keep the field as optional, or let a policy refuse field-number-reused.",
	}
	typeChanged = &compat.Rule{
		ID:      "field-type-changed",
		Warning: true,
		Why:     "The new type reads the same bytes, but is another type in generated code.",
		Fix:     "Make sure that the old values mean the same in the new type.",
	}
	bytesAsString = &compat.Rule{
		ID:      "bytes-read-as-string",
		Warning: true,
		Why:     "Binary values need not be UTF-8, and a reader rejects or garbles a string that is not.",
		Fix:     "Keep binary, unless every producer has only written text.",
	}
	defaultChanged = &compat.Rule{
		ID:      "default-changed",
		Warning: true,
		Why:     "A reader gives its own default to a field that was not written, so such records are read with another value.",
		Fix:     "Keep the default, and let writers set the new value.",
	}
	valueRenamed = &compat.Rule{
		ID:      "enum-value-renamed",
		Warning: true,
		Why:     "An enum's number has another name. If it is a different value, old records now say something else.",
		Fix:     "Keep the name. For a different value, take a new number.",
	}
	valueNumberReused = &compat.Rule{
		ID:      "enum-number-reused",
		Warning: true,
		Why:     "A number that an earlier version gave another value is in use again, so old records that hold it are read as the new value.",
		Fix:     "Give the value a number that has never been used.",
	}
	typeRenamed = &compat.Rule{
		ID:      "type-renamed",
		Warning: true,
		Why:     "A struct or an enum has another name. Records do not hold it, but generated code and the files that include this one use it.",
		Fix:     "Keep the name, or keep it as a typedef of the new one.",
	}
	typeRemoved = &compat.Rule{
		ID:      "type-removed",
		Warning: true,
		Why:     "A type, a service or a method is gone. No record in this direction needs it, but generated code and the files that include this one may.",
		Fix:     "Make sure that nothing else uses it, or keep it.",
	}
	typedefChanged = &compat.Rule{
		ID:      "typedef-changed",
		Warning: true,
		Why:     "A typedef has another wire type, which breaks each field that uses it, in the files that include this one too.",
		Fix:     "Keep the typedef, and add one for the new type.",
	}
	recordChanged = &compat.Rule{
		ID:      "record-type-changed",
		Warning: true,
		Why:     "A message does not name its struct, and decoding and tables now take another one for the schema's record, or have none.",
		Fix:     "Define the struct that messages hold in this file, and mark it with the annotation (registry.record).",
	}
	implicitID = &compat.Rule{
		ID:      "field-id-implicit",
		Warning: true,
		Why:     "The compiler numbers a field without a positive id by its place, from -1 down, so adding or moving a field renumbers the others.",
		Fix:     "Give each new field a positive id. Leave fields that records already hold in their order.",
	}
	outdatedSyntax = &compat.Rule{
		ID:      "syntax-outdated",
		Warning: true,
		Why:     "The text has something that early versions of Apache's compiler took, and today's refuses.",
		Fix:     "Write namespace with a language, string for senum and slist, and an enum's name before its value.",
	}
)

// Rules lists the rules that refuse a change, followed by the warnings.
func Rules() []compat.Rule {
	return []compat.Rule{
		*FieldTypeChanged, *ElementTypeChanged, *FieldIDChanged, *RequiredFieldMissing, *RequiredFieldOptional,
		*EnumValueMissing, *EnumValueRenumbered, *UnionMemberMissing, *StructReadAsUnion, *StructRemoved,
		*MethodRemoved, *ReplyChanged, *ExceptionMissing,

		*fieldRenamed, *FieldIDReused, *FieldReplaced, *fieldRemoved, *typeChanged, *bytesAsString, *defaultChanged,
		*valueRenamed, *valueNumberReused, *typeRenamed, *typeRemoved, *typedefChanged, *recordChanged,
		*implicitID, *outdatedSyntax,
	}
}
