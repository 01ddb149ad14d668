"""Mutation testing: would the regression notice a fault?"""
