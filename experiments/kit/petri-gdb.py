"""Commands for debugging Petri and its plugins: gdb -x petri-gdb.py --args java ...

They need Petri's debugging information, which a build from source has.
"""

from typing import Any, Iterator

import gdb  # type: ignore

# As in <petri/object.h>.
REF_SHIFT = 3
CLASS_SHIFT = 42
FORWARDED = 4
FORWARDEE_SHIFT = 10
LENGTH_OFFSET = 8
ELEMENTS_OFFSET = 16
FIRST_CLASS_ID = 3
LOCKS = ["unlocked", "thin lock", "inflated lock", "damaged lock"]

STATIC = 8
MOST_ELEMENTS = 16
C_TYPES = {"Z": "unsigned char", "B": "signed char", "C": "unsigned short", "S": "short",
           "I": "int", "J": "long", "F": "float", "D": "double", "L": "unsigned int"}


def read(address: int, c_type: str) -> Any:
    return gdb.Value(address).cast(gdb.lookup_type(c_type).pointer()).dereference()


def find_address(ref: int) -> int:
    handles = gdb.parse_and_eval("petri_heap.barriers.handle_table")
    return (int(handles[ref]) if handles else ref) << REF_SHIFT


def find_class(header: int) -> Any:
    return gdb.parse_and_eval("petri_classes")[header >> CLASS_SHIFT]


def describe_ref(ref: int) -> str:
    """A slot that is worth looking at may well hold rubbish."""
    if ref == 0:
        return "null"
    try:
        header = int(read(find_address(ref), "unsigned long"))
        name = find_class(header)["name"].string() if find_class(header) else "no object"
    except gdb.MemoryError:
        return f"{ref:#x} (unmapped)"
    return f"{ref:#x} ({name}{', forwarded' if header & FORWARDED else ''})"


def describe_value(address: int, type_code: Any) -> str:
    letter = chr(int(type_code))
    value = read(address, C_TYPES[letter])
    if letter == "L":
        return describe_ref(int(value))
    return str(value if letter in "FD" else int(value))


def list_fields(klass: Any, are_static: bool) -> Iterator[Any]:
    while klass:
        for index in range(int(klass["field_count"])):
            if bool(klass["fields"][index]["access"] & STATIC) == are_static:
                yield klass["fields"][index]
        klass = None if are_static else klass["super"]


def describe_contents(address: int, header: int) -> Iterator[str]:
    klass = find_class(header)
    if int(klass["element_type"]) != 0:
        length = int(read(address + LENGTH_OFFSET, "int"))
        size = gdb.lookup_type(C_TYPES[chr(int(klass["element_type"]))]).sizeof
        yield f"length {length}"
        for index in range(min(length, MOST_ELEMENTS)):
            place = address + ELEMENTS_OFFSET + index * size
            yield f"[{index}] = {describe_value(place, klass['element_type'])}"
        return
    holds_statics = int(klass["id"]) != header >> CLASS_SHIFT
    for field in sorted(list_fields(klass, holds_statics), key=lambda each: int(each["offset"])):
        offset = int(field["offset"])
        yield (f"+{offset} {'static ' if holds_statics else ''}{field['name'].string()} = "
               + describe_value(address + offset, field["type"]))


def print_object(address: int) -> None:
    header = int(read(address, "unsigned long"))
    if 0 < header >> CLASS_SHIFT < FIRST_CLASS_ID:
        print(f"a filler at {address:#x}")
    elif not find_class(header):
        print(f"no object at {address:#x}: the header {header:#x} names no class")
    elif header & FORWARDED:
        copy = header >> FORWARDEE_SHIFT & 0xffffffff
        print(f"{find_class(header)['name'].string()} at {address:#x}, forwarded to {copy:#x}")
    else:
        print(f"{find_class(header)['name'].string()} at {address:#x}: age {header >> 7 & 15}, "
              f"hash {header >> 11 & 0x7fffffff:#x}, collector's bits {header >> 4 & 7:03b}, "
              + LOCKS[header & 3])
        for line in describe_contents(address, header):
            print(f"  {line}")


class ObjectCommand(gdb.Command):  # type: ignore
    """Print a Java object's header and fields.
Usage: petri-object EXPRESSION
A pointer is taken as the object's address, and a number as a PetriRef."""

    def invoke(self, argument: str, from_terminal: bool) -> None:
        value = gdb.parse_and_eval(argument)
        is_pointer = value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR
        if int(value) == 0:
            print("null")
        else:
            print_object(int(value) if is_pointer else find_address(int(value)))


class StackCommand(gdb.Command):  # type: ignore
    """Print the selected thread's Java frames, on the program's standard error.
Usage: petri-stack, or for every thread: thread apply all -s petri-stack
The thread must be in the VM or in a plugin, and not in the middle of a Java method."""

    def invoke(self, argument: str, from_terminal: bool) -> None:
        if not gdb.parse_and_eval("petri_current_thread"):
            raise gdb.GdbError("This is no Java thread.")
        with gdb.with_parameter("scheduler-locking", "on"):
            gdb.execute("call petri_crash_print_java_stack (2)")


ObjectCommand("petri-object", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
StackCommand("petri-stack", gdb.COMMAND_STACK)

# Null checks and races.provoke fault on purpose. These stop at the faults that nothing expects.
gdb.execute("handle SIGSEGV nostop noprint pass", to_string=True)
gdb.execute("set breakpoint pending on")
for function in ["petri_ending_report_crash", "petri_vm_fail"]:
    gdb.execute(f"break {function}", to_string=True)
