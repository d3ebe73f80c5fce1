subdir('model')
subdir('barriers')
subdir('advice')
