"""Every repair. Of those whose pattern fits an error, the first that has something to offer is used."""

from hipport.repairs import (
    ambiguous_conversion,
    attribute_order,
    dependent_base,
    device_throw,
    execution_space,
    gnu_extension,
    handle_as_number,
    late_specialisation,
    missing_header,
    missing_template,
    missing_typename,
    name_collision,
    one_sided_function,
    spoilt_header,
)

REPAIRS = (
    missing_typename.REPAIR,
    missing_template.REPAIR,
    dependent_base.REPAIR,
    attribute_order.REPAIR,
    late_specialisation.REPAIR,
    execution_space.REPAIR,
    device_throw.REPAIR,
    one_sided_function.REPAIR,
    missing_header.REPAIR,
    ambiguous_conversion.REPAIR,
    handle_as_number.REPAIR,
    name_collision.REPAIR,
    gnu_extension.REPAIR,
    spoilt_header.REPAIR,
)
