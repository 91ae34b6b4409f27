/* The one number that says whether brcc's output and libbrook fit together. The soname and the
 * packages' version rules are made from it. */
#ifndef BROOK_CORE_FORMAT_H
#define BROOK_CORE_FORMAT_H

/* Raise it with any change that a program or a module built before would not survive: to a module's
 * records, the IR's text form, the argument block, or libbrook's binary interface. */
#define BROOK_FORMAT 7

#endif
