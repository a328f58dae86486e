package idl

// The tags below are the grammar, in participle's notation: @ captures into the field, and @@
// captures the field's own production. Each choice is made by the next token.

// File is a whole text.
type File struct {
	Headers     []*Header     `parser:"@@*"`
	Definitions []*Definition `parser:"@@*"`

	// Size counts the words and symbols, as [MaxTokens] does.
	Size     int
	comments map[int]Comment
}

// Header is a statement before the definitions.
type Header struct {
	Node
	Include      *String       `parser:"( 'include' @@"`
	CppInclude   *String       `parser:"| 'cpp_include' @@"`
	Namespace    *Namespace    `parser:"| 'namespace' @@"`
	OldNamespace *OldNamespace `parser:"| @@ ) (',' | ';')?"`
}

// Namespace names the package of one language's generated code. The first compilers took a
// namespace without a language, so it may lack its second word.
type Namespace struct {
	First       string        `parser:"@(Word | '*')"`
	Second      string        `parser:"((?! 'namespace' | 'include' | 'const' | 'typedef' | 'enum' | 'senum' | 'struct' | 'union' | 'exception' | 'service') @Word)?"`
	Annotations []*Annotation `parser:"('(' @@* ')')?"`
}

// OldNamespace is a namespace from the time when each language had a keyword for it.
type OldNamespace struct {
	Keyword string `parser:"@('cpp_namespace' | 'java_package' | 'csharp_namespace' | 'php_namespace' | 'py_module' | 'perl_package' | 'ruby_namespace' | 'smalltalk_category' | 'smalltalk_prefix' | 'cocoa_prefix' | 'xsd_namespace')"`
	Name    string `parser:"@(Word | String)"`
}

// Definition has exactly one of its alternatives.
type Definition struct {
	Node
	Constant    *Constant     `parser:"( 'const' @@"`
	Typedef     *Typedef      `parser:"| 'typedef' @@"`
	Enum        *Enum         `parser:"| 'enum' @@"`
	StringEnum  *StringEnum   `parser:"| 'senum' @@"`
	Service     *Service      `parser:"| 'service' @@"`
	Struct      *Struct       `parser:"| @@ )"`
	Annotations []*Annotation `parser:"('(' @@* ')')? (',' | ';')?"`
}

// Constant names a value.
type Constant struct {
	Type  *Type  `parser:"@@"`
	Name  *Name  `parser:"@@"`
	Value *Value `parser:"'=' @@"`
}

// Typedef gives a type another name.
type Typedef struct {
	Type *Type `parser:"@@"`
	Name *Name `parser:"@@"`
}

// Enum names some numbers.
type Enum struct {
	Node
	Name   *Name        `parser:"@@"`
	Values []*EnumValue `parser:"'{' @@* '}'"`
}

// EnumValue without a Number has the one after that of the value before it.
type EnumValue struct {
	Node
	Name        *Name         `parser:"@@"`
	Number      *Integer      `parser:"('=' @@)?"`
	Annotations []*Annotation `parser:"('(' @@* ')')? (',' | ';')?"`
}

// StringEnum is the senum of early compilers, which took it for a typedef of string.
type StringEnum struct {
	Name   *Name     `parser:"@@"`
	Values []*String `parser:"'{' (@@ (',' | ';')?)* '}'"`
}

// Struct is a struct, a union or an exception.
type Struct struct {
	Node
	Keyword string   `parser:"@('struct' | 'union' | 'exception')"`
	Name    *Name    `parser:"@@"`
	XSDAll  bool     `parser:"@'xsd_all'?"`
	Fields  []*Field `parser:"'{' @@* '}'"`
}

// Field is a member of a struct, an argument of a method, or an exception that one throws.
type Field struct {
	Node
	ID            *Integer      `parser:"(@@ ':')?"`
	Requiredness  *Requiredness `parser:"@@?"`
	Type          *Type         `parser:"@@"`
	ByReference   bool          `parser:"@'&'?"`
	Name          *Name         `parser:"@@"`
	Default       *Value        `parser:"('=' @@)?"`
	XSDFlags      []string      `parser:"@('xsd_optional' | 'xsd_nillable')*"`
	XSDAttributes []*Field      `parser:"('xsd_attrs' '{' @@* '}')?"`
	Annotations   []*Annotation `parser:"('(' @@* ')')? (',' | ';')?"`
}

// Requiredness is the keyword before a field's type.
type Requiredness struct {
	Node
	Text string `parser:"@('required' | 'optional')"`
}

// Type is a name, or a container with its arguments.
type Type struct {
	Node
	Name        string        `parser:"@Word"`
	CppType     *String       `parser:"('cpp_type' @@)?"`
	Arguments   []*Type       `parser:"('<' @@ (',' @@)? '>')?"`
	CppTypeLast *String       `parser:"('cpp_type' @@)?"`
	Annotations []*Annotation `parser:"('(' @@* ')')?"`
}

// Service is a set of methods.
type Service struct {
	Node
	Name    *Name     `parser:"@@"`
	Extends *Name     `parser:"('extends' @@)?"`
	Methods []*Method `parser:"'{' @@* '}'"`
}

// Method is a function of a service.
type Method struct {
	Node
	Oneway      bool          `parser:"@('oneway' | 'async')?"`
	Result      *Type         `parser:"@@"`
	Name        *Name         `parser:"@@"`
	Arguments   []*Field      `parser:"'(' @@* ')'"`
	Throws      []*Field      `parser:"('throws' '(' @@* ')')?"`
	Annotations []*Annotation `parser:"('(' @@* ')')? (',' | ';')?"`
}

// Value is that of a constant or a default. It has exactly one of its alternatives.
type Value struct {
	Node
	Integer *Integer `parser:"  @@"`
	Float   string   `parser:"| @Float"`
	String  *String  `parser:"| @@"`
	// Name is true, false, a constant or a value of an enum.
	Name    string   `parser:"| @Word"`
	IsList  bool     `parser:"| @'['"`
	List    []*Value `parser:"  (@@ (',' | ';')?)* ']'"`
	IsMap   bool     `parser:"| @'{'"`
	Entries []*Entry `parser:"  (@@ (',' | ';')?)* '}'"`
}

// Entry is a key with its value, in the value of a map or a struct.
type Entry struct {
	Key   *Value `parser:"@@ ':'"`
	Value *Value `parser:"@@"`
}

// Annotation is a hint for a generator or another tool.
type Annotation struct {
	Name  string  `parser:"@Word"`
	Value *String `parser:"('=' @@)? (',' | ';')?"`
}

// Name is the name of a definition or a member.
type Name struct {
	Node
	Text string `parser:"@Word"`
}

// Integer is a whole number in decimal or hexadecimal.
type Integer struct {
	Node
	Text string `parser:"@Integer"`
}

// String is a literal with its quotes.
type String struct {
	Quoted string `parser:"@String"`
}
