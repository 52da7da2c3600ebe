/* Which classes have their assertions enabled. */
#include "options/assertions.h"
#include "common.h"

#define DIRECTIVES "java/lang/AssertionStatusDirectives"

/* Classes or packages by their dotted names, in the order given. */
typedef struct
{
  char **names;
  guint8 *are_enabled;
  guint count;
} Rules;

static Rules class_rules;
static Rules package_rules;
static gboolean user_default;
static gboolean system_default;

static void
add_rule (Rules *rules, const char *name, gsize length, gboolean is_enabled)
{
  rules->names = g_renew (char *, rules->names, rules->count + 2);
  rules->are_enabled = g_renew (guint8, rules->are_enabled, rules->count + 1);
  rules->names[rules->count] = g_strndup (name, length);
  rules->are_enabled[rules->count] = (guint8) is_enabled;
  rules->names[++rules->count] = NULL;
}

gboolean
petri_assertions_parse_option (const char *option)
{
  static const char *const user[] = { "-ea", "-da", "-enableassertions", "-disableassertions",
                                      NULL };
  static const char *const system[] = { "-esa", "-dsa", "-enablesystemassertions",
                                        "-disablesystemassertions", NULL };
  const char *colon = strchrnul (option, ':');
  g_autofree char *flag = g_strndup (option, colon - option);
  gboolean is_enabled = g_str_has_prefix (option, "-e");

  if (g_strv_contains (system, option))
    system_default = is_enabled;
  else if (!g_strv_contains (user, flag))
    return FALSE;
  else if (strlen (colon) <= 1)
    user_default = is_enabled;
  else if (g_str_has_suffix (colon, "..."))
    add_rule (&package_rules, colon + 1, strlen (colon + 1) - strlen ("..."), is_enabled);
  else
    add_rule (&class_rules, colon + 1, strlen (colon + 1), is_enabled);
  return TRUE;
}

/* The last rule for @name wins. */
static const guint8 *
find_rule (const Rules *rules, const char *name)
{
  for (guint i = rules->count; i-- > 0;)
    if (g_str_equal (rules->names[i], name))
      return &rules->are_enabled[i];
  return NULL;
}

PETRI_NATIVE (get_desired_status)
{
  PetriClass *klass = petri_class_from_mirror (arguments[0].ref);
  g_autofree char *name = petri_class_dup_java_name (klass);
  const guint8 *rule = find_rule (&class_rules, name);

  if (rule == NULL && strchr (name, '.') == NULL)
    rule = find_rule (&package_rules, "");
  for (char *dot; rule == NULL && (dot = strrchr (name, '.')) != NULL;)
    {
      *dot = '\0';
      rule = find_rule (&package_rules, name);
    }
  return PETRI_BOOLEAN (rule != NULL                         ? *rule
                        : klass->loader == petri_boot_loader ? system_default
                                                             : user_default);
}

static gboolean
store_rules (PetriThread *thread, const PetriRef *directives, const Rules *rules,
             PetriKnownField names_field, PetriKnownField flags_field)
{
  static const char *const none[] = { NULL };
  PetriRef names =
      petri_string_array_new (thread, rules->count > 0 ? (const char *const *) rules->names : none);
  if (names == PETRI_NULL)
    return FALSE;
  petri_set_ref (thread, *directives, &names_field, names);

  PetriRef flags = petri_new_primitive_array (thread, PETRI_TYPE_BOOLEAN, (gint32) rules->count);
  if (flags == PETRI_NULL)
    return FALSE;
  if (rules->count > 0)
    memcpy (petri_array_get_elements (flags), rules->are_enabled, rules->count);
  petri_set_ref (thread, *directives, &flags_field, flags);
  return TRUE;
}

PETRI_NATIVE (retrieve_directives)
{
  static PetriKnownClass klass = { DIRECTIVES };
  static PetriKnownField default_status = { DIRECTIVES, "deflt" };
  PetriRef *directives = petri_handle_new (thread, petri_known_new (thread, &klass));

  if (*directives != PETRI_NULL
      && store_rules (thread, directives, &class_rules, (PetriKnownField){ DIRECTIVES, "classes" },
                      (PetriKnownField){ DIRECTIVES, "classEnabled" })
      && store_rules (thread, directives, &package_rules,
                      (PetriKnownField){ DIRECTIVES, "packages" },
                      (PetriKnownField){ DIRECTIVES, "packageEnabled" }))
    PETRI_FIELD (guint8, *directives, &default_status) = (guint8) user_default;
  return PETRI_REF (*directives);
}

PETRI_NATIVES (class, "java/lang/Class", { "desiredAssertionStatus0", get_desired_status });
PETRI_NATIVES (loader, "java/lang/ClassLoader", { "retrieveDirectives", retrieve_directives });
