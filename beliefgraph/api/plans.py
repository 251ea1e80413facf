"""Courses of action and detailed plans, from Python."""

from beliefgraph.api.binding import Operations, method
from beliefgraph.ingest import plan_progress
from beliefgraph.reasoning.decide.courses import choosing
from beliefgraph.reasoning.decide.courses import operations as courses
from beliefgraph.reasoning.decide.plans import operations as plans
from beliefgraph.reasoning.decide.replanning import operations as replanning


class Plans(Operations):
    """Choose a course of action, plan it in detail, and know when to plan again."""

    load_courses = method(courses.load_courses)
    list_courses = method(courses.list_courses)
    show_course = method(courses.show_course)
    export_courses = method(courses.export_courses)
    delete_course = method(courses.delete_course)
    suggest_courses = method(choosing.suggest_courses)
    edit_course = method(courses.edit_course)
    save_course = method(courses.save_course)
    keep_course = method(courses.keep_course)
    plan_course = method(choosing.plan_course)

    make_plan = method(plans.make_plan)
    list_plans = method(plans.list_plans)
    show_plan = method(plans.show_plan)
    draw_plan = method(plans.draw_plan)
    delete_plan = method(plans.delete_plan)

    report_progress = method(plan_progress.report_progress)
    review_plan = method(replanning.review_plan)
    replan = method(replanning.replan)
    adopt_plan = method(replanning.adopt_plan)
    close_plan = method(replanning.close_plan)
    simulate_policies = method(replanning.simulate_policies)
